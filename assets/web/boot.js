// Starts the page, or says that it cannot. It is a plain script with no imports, so that it runs when a module has
// failed to load or the browser is too old for one.

import("./main.js").catch((error) => {
  const status = /** @type {HTMLElement} */ (document.getElementById("status"));
  const play = /** @type {HTMLButtonElement} */ (document.getElementById("play"));
  status.textContent = `The page did not load completely, or this browser is too old for it (${error.message}).`;
  play.textContent = "Reload";
  play.disabled = false;
  play.onclick = (event) => {
    event.preventDefault();
    location.reload();
  };
});
