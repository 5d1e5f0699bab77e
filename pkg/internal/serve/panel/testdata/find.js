// What the browser tests look at a page with. It sees into frames of the same
// origin, which is where code-server keeps a webview.
{
  const documents = (doc) => [doc, ...[...doc.querySelectorAll("iframe")].flatMap((frame) => (frame.contentDocument ? documents(frame.contentDocument) : []))];
  const shown = (element) => element.checkVisibility({ visibilityProperty: true }) && element.getClientRects().length > 0;
  const text = (element) => element.textContent.replaceAll("\u00a0", " ");

  globalThis.findAll = (selector, part = "") =>
    documents(document).flatMap((doc) => [...doc.querySelectorAll(selector)]).filter((element) => shown(element) && text(element).includes(part));

  globalThis.settled = () => globalThis.findAll("body.loading, #shell").length === 0;

  // pointAt returns a point on an element, in the coordinates of the top window.
  globalThis.pointAt = (element) => {
    if (!element.closest(".canvas")) element.scrollIntoView({ block: "nearest" });
    const line = element.querySelector(".hit");
    const box = element.getClientRects()[0];
    let { x, y } = line
      ? line.getPointAtLength(line.getTotalLength() / 2).matrixTransform(line.getScreenCTM())
      : { x: box.left + box.width / 2, y: box.top + box.height / 2 };
    for (let frame = element.ownerDocument.defaultView.frameElement; frame; frame = frame.ownerDocument.defaultView.frameElement) {
      x += frame.getBoundingClientRect().left;
      y += frame.getBoundingClientRect().top;
    }
    return { x, y };
  };
}
