"""Process monitoring: alarms whose limits come from rows that the model has not seen."""
