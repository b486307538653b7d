"""The playground: a static page that runs this library in the browser, through Pyodide.

`site` writes its files. There, page.js sends each request to worker.js, which calls `views`.
"""
