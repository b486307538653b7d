// Runs refpca in Pyodide, off the page's thread. Messages are answered in order.
const PYODIDE_URL = "{{pyodide_url}}";

async function loadLibrary() {
  postMessage({ stage: 1, text: "Loading Python (about 13 MB)…" });
  const { loadPyodide } = await import(PYODIDE_URL + "pyodide.mjs");
  const python = await loadPyodide();
  postMessage({ stage: 2, text: "Loading refpca…" });
  const response = await fetch("refpca.zip");
  if (!response.ok) throw new Error(`refpca.zip: HTTP status ${response.status}`);
  python.unpackArchive(await response.arrayBuffer(), "zip");
  return python.pyimport("refpca.teaching.playground.views").answer_request;
}

try {
  const answerRequest = await loadLibrary();
  onmessage = ({ data }) => {
    try {
      postMessage({ reply: JSON.parse(answerRequest(JSON.stringify(data))) });
    } catch (error) {
      postMessage({ reply: { error: error.message.trim().split("\n").at(-1) } });
    }
  };
  postMessage({ isReady: true });
} catch (error) {
  postMessage({ failure: error.message });
}
