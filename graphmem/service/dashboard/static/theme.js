// Light or dark: the system's until the user chooses. A cookie keeps the choice, because each run of the dashboard
// has another port, and local storage is apart for each.

const system = matchMedia("(prefers-color-scheme: dark)");
const root = document.documentElement;

function show(theme = document.cookie.match(/\bgraphmem-theme=(light|dark)/)?.[1]) {
  root.dataset.theme = theme ?? (system.matches ? "dark" : "light");
  dispatchEvent(new Event("theme"));
}

document.getElementById("theme").onclick = () => {
  const theme = root.dataset.theme === "dark" ? "light" : "dark";
  document.cookie = `graphmem-theme=${theme}; max-age=31536000; samesite=strict`;
  show(theme);
};
system.onchange = () => show();
show();
