// Carries a launch's proof from its first page to its last, without a cookie.
const { nonce, frame, origin, proof, onward } = document.querySelector("main").dataset;
const form = document.querySelector("form");
const key = `statgrade-${nonce}`;
const PATIENCE = 2000; // milliseconds

/** LTI's Platform Storage: the LMS's own window keeps a value for us. */
function askPlatform(subject, value) {
  return new Promise((resolve) => {
    if (!frame) return resolve();
    const message_id = `${subject} ${nonce}`;
    addEventListener("message", ({ data, origin: sender }) => {
      if (sender === origin && data?.message_id === message_id && data.subject === `${subject}.response`) resolve(data.value);
    });
    const lms = parent === window ? opener : parent;
    (frame === "_parent" ? lms : lms.frames[frame]).postMessage({ subject, message_id, key, value }, origin);
    return setTimeout(resolve, PATIENCE);
  }).catch(() => undefined);
}

/** A frame that is refused storage still keeps its name from one page to the next. */
function keepInTab() {
  try {
    sessionStorage.setItem(key, proof);
  } catch {
    if (!frame) window.name = [key, proof, window.name].join(" ");
  }
}

function takeFromTab() {
  try {
    return sessionStorage.getItem(key);
  } catch {
    const [first, kept, ...name] = window.name.split(" ");
    if (first !== key) return null;
    window.name = name.join(" ");
    return kept;
  }
}

if (onward) {
  keepInTab();
  await askPlatform("lti.put_data", proof);
  location.replace(onward);
} else if (nonce) {
  form.elements.proof.value = takeFromTab() ?? (await askPlatform("lti.get_data")) ?? "";
  if (form.elements.proof.value) form.submit();
  else document.querySelector("#said").textContent = "This browser keeps nothing for a page inside another. Go back to your course, and open its link in a new tab.";
} else {
  form.submit();
}
