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

/** A browser may refuse a frame even this. */
function inTab(action) {
  try {
    return action(sessionStorage);
  } catch {
    return null;
  }
}

if (onward) {
  inTab((storage) => storage.setItem(key, proof));
  await askPlatform("lti.put_data", proof);
  location.replace(onward);
} else if (nonce) {
  form.elements.proof.value = inTab((storage) => storage.getItem(key)) ?? (await askPlatform("lti.get_data")) ?? "";
  if (form.elements.proof.value) form.submit();
  else document.querySelector("#said").textContent = "This browser keeps nothing for a page inside another. Go back to your course, and open its link in a new tab.";
} else {
  form.submit();
}
