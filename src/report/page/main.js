// Replaces the plain text, which stays where scripts are forbidden or the wheel could not be read.

const [wheel] = JSON.parse(byId("report").textContent).wheels;
if (wheel.facts) {
  document.querySelector("main").hidden = false;
  showSummary(wheel);
  showSizes(wheel.facts);
  showLibraries(wheel.facts);
  byId("plain").remove();
}
