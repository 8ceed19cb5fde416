// Adding files: dropped anywhere on the page, sent with a bar, and watched while they are read.
"use strict";

{
  const MILLISECONDS_BETWEEN_LOOKS = 700;
  const form = document.getElementById("drop");

  async function watch() {
    const response = await fetched(location.href);
    if (!response) return;
    const stage = parsed(await response.text()).getElementById("stage");
    if (!stage) return location.reload();
    document.getElementById("stage").replaceWith(stage);
    setTimeout(watch, MILLISECONDS_BETWEEN_LOOKS);
  }

  function send() {
    const request = new XMLHttpRequest();
    request.upload.onprogress = ({ loaded, total }) => say(`Uploading: ${Math.round((100 * loaded) / total)}%`, 60_000);
    request.onerror = () => say("The upload broke off. Are you still logged in, and is the service running?", 60_000);
    request.onload = () => {
      if (request.status < 400) location.assign(request.responseURL);
      else say(complaint(request.responseText), 60_000);
    };
    request.open("POST", form.action);
    request.send(new FormData(form));
  }

  if (form) {
    form.elements.file.addEventListener("change", ({ target }) => target.files.length && send());
    form.querySelector("button").hidden = true;
    addEventListener("dragover", (event) => event.preventDefault());
    addEventListener("drop", (event) => {
      event.preventDefault();
      const { files, items } = event.dataTransfer;
      if ([...items].some((item) => item.webkitGetAsEntry()?.isDirectory)) say("Drop the folder's files, or a zip file of it.");
      else if (files.length) {
        form.elements.file.files = files;
        send();
      }
    });
  } else setTimeout(watch, MILLISECONDS_BETWEEN_LOOKS);
}
