// Runs before the page's own scripts, since WebKit's driver reports no errors and can't save a download.

window.complaints = [];
const complain = (...parts) => window.complaints.push(parts.join(" "));
addEventListener("error", ({ message, error }) => complain(message, error?.stack));
addEventListener("unhandledrejection", ({ reason }) => complain(reason, reason?.stack));
addEventListener("securitypolicyviolation", (event) => complain(event.violatedDirective, event.blockedURI));
console.error = console.warn = complain;

// An import by Firefox's driver would get fresh copies of the modules, with an empty state.
window.importAsPage = (address) => import(address);

// MiniBrowser asks where to save in a dialog of its own, so the file is taken from the link instead.
if (navigator.userAgent.includes("AppleWebKit")) {
  const blobs = new Map();
  const { createObjectURL } = URL;
  URL.createObjectURL = (blob) => {
    const address = createObjectURL(blob);
    blobs.set(address, blob);
    return address;
  };
  window.downloads = {};
  HTMLAnchorElement.prototype.click = function () {
    if (!blobs.has(this.href)) return Object.assign(window.downloads, { [this.download]: this.href });
    const reader = new FileReader();
    reader.onload = () => Object.assign(window.downloads, { [this.download]: reader.result });
    reader.readAsDataURL(blobs.get(this.href));
  };
}
