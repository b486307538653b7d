"""OpenCV's `SVDecomp`."""

import json
import sys

import cv2
import numpy as np

for line in sys.stdin:
    request = json.loads(line)
    dtype = np.float32 if request.get("precision") == "single" else np.float64
    s, u, vt = cv2.SVDecomp(np.array(request["matrix"], dtype))
    print(json.dumps({"u": u.tolist(), "s": s.ravel().tolist(), "vt": vt.tolist()}), flush=True)
