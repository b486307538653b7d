// The page's input and display. Every number and every drawn result comes from views.py.
const getElement = (id) => document.getElementById(id);
const plane = getElement("plane");
const form = getElement("form");
const ARROW_STEPS = {
  ArrowLeft: [-0.2, 0], ArrowRight: [0.2, 0], ArrowDown: [0, -0.2], ArrowUp: [0, 0.2],
};
const MIN_POINTS = 2;
const MAX_POINTS = 30;

// ---- The worker ----

const pendingReplies = [];
let worker;

function startWorker() {
  if (location.protocol === "file:") {
    return showFailure("this page needs a web server, such as python3 -m http.server");
  }
  worker = new Worker("worker.js", { type: "module" });
  worker.onerror = () => showFailure("worker.js did not start");
  worker.onmessage = ({ data }) => {
    if (data.reply) {
      pendingReplies.shift()(data.reply);
    } else if (data.failure) {
      showFailure(data.failure);
    } else if (data.isReady) {
      getElement("loading").hidden = true;
      getElement("controls").inert = false;
      updatePlane();
    } else {
      getElement("progress").value = data.stage;
      getElement("stage").textContent = data.text;
    }
  };
}

function showFailure(reason) {
  getElement("progress").hidden = true;
  getElement("stage").className = "error";
  getElement("stage").textContent = `Python could not be loaded: ${reason}`;
}

function requestView(request) {
  worker.postMessage(request);
  return new Promise((resolve) => pendingReplies.push(resolve));
}

// ---- The plane ----

const listMarkers = () => [...getElement("points").children];
const getPoint = (marker) => ["cx", "cy"].map((name) => Number(marker.getAttribute(name)));
let isPlaneStale = false;
let isPlaneUpdating = false;

// While a reply is pending, only the latest positions are remembered.
async function updatePlane() {
  isPlaneStale = true;
  if (isPlaneUpdating) return;
  isPlaneUpdating = true;
  while (isPlaneStale) {
    isPlaneStale = false;
    const reply = await requestView({ view: "plane", points: listMarkers().map(getPoint) });
    getElement("overlay").innerHTML = reply.svg ?? "";
    if (reply.error) getElement("variances").textContent = reply.error;
    else getElement("variances").innerHTML = reply.html;
  }
  isPlaneUpdating = false;
}

function setPoint(marker, coordinates) {
  const [x, y] = coordinates.map((value) => Math.min(Math.max(value, 0), 10).toFixed(1));
  marker.setAttribute("cx", x);
  marker.setAttribute("cy", y);
  marker.setAttribute("aria-label", `Point at ${x}, ${y}. The arrow keys move it.`);
}

function addMarker(coordinates) {
  const marker = getElement("marker").content.querySelector("circle").cloneNode();
  setPoint(marker, coordinates);
  getElement("points").append(marker);
  marker.onpointerdown = (event) => marker.setPointerCapture(event.pointerId);
  marker.onpointermove = (event) => {
    if (!marker.hasPointerCapture(event.pointerId)) return;
    const pointer = new DOMPoint(event.clientX, event.clientY);
    const { x, y } = pointer.matrixTransform(plane.getScreenCTM().inverse());
    setPoint(marker, [x, y]);
    updatePlane();
  };
  marker.onkeydown = (event) => {
    const step = ARROW_STEPS[event.key];
    if (!step) return;
    event.preventDefault();
    setPoint(marker, getPoint(marker).map((value, axis) => value + step[axis]));
    updatePlane();
  };
  return marker;
}

getElement("add").onclick = () => {
  if (listMarkers().length < MAX_POINTS) addMarker([5, 5]).focus();
  updatePlane();
};
getElement("remove").onclick = () => {
  if (listMarkers().length > MIN_POINTS) listMarkers().at(-1).remove();
  updatePlane();
};
getElement("explain-points").onclick = () => {
  form.elements.text.value = ["x,y", ...listMarkers().map(getPoint)].join("\n");
  form.elements.kind.value = "samples";
  enableOptions();
  form.requestSubmit();
};

// ---- Worked solutions ----

async function showSolution(request) {
  const solution = getElement("solution");
  getElement("error").textContent = "";
  getElement("working").hidden = false;
  solution.replaceChildren();
  const reply = await requestView(request);
  getElement("working").hidden = true;
  getElement("error").textContent = reply.error ?? "";
  form.elements.text.ariaInvalid = Boolean(reply.error);
  solution.innerHTML = reply.html ?? "";
  solution.querySelectorAll("code[data-file]").forEach(linkToSource);
  (reply.error ? form.elements.text : solution).focus();
}

function linkToSource(code) {
  const link = document.createElement("a");
  const module = code.dataset.file.replace(/\.py$/, "").replaceAll("/", ".");
  link.href = `source/${module}.html#L${code.dataset.line}`;
  link.target = "_blank";
  code.replaceWith(link);
  link.append(code);
}

function enableOptions() {
  const { kind, solver, scale, ddof } = form.elements;
  solver.disabled = scale.disabled = kind.value === "mixtures";
  ddof.disabled = kind.value !== "samples";
}

form.onchange = enableOptions;
form.onsubmit = (event) => {
  event.preventDefault();
  const { text, kind, solver, scale, ddof } = form.elements;
  showSolution({
    view: "table", text: text.value, kind: kind.value, solver: solver.value,
    scale: scale.checked, ddof: Number(ddof.value),
  });
};
for (const button of document.querySelectorAll("[data-lecture]")) {
  button.onclick = () => showSolution({ view: "lecture", name: button.dataset.lecture });
}

[[1, 2], [3, 5], [4, 3], [6, 7], [7, 5], [9, 8]].forEach(addMarker);
enableOptions();
startWorker();
