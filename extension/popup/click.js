// Clickjacking protection: only a trusted click on a visible popup counts.

// Occlusion that is shorter than this is the page's own animation, or a resize. Chosen by judgement.
const MAX_OCCLUSION_MS = 600;

/**
 * Only Chromium reports that a page has covered a frame or made it transparent.
 * @param {Element} element
 * @returns {(event: Event) => boolean} Whether an event is trusted and `element` was visible.
 */
export function createClickValidator(element) {
  let occlusionStartTime = Infinity;
  const options = /** @type {IntersectionObserverInit} */ ({ trackVisibility: true, delay: 100 });
  const observer = new IntersectionObserver((entries) => {
    for (const entry of entries) {
      const isOccluded = entry.isIntersecting && "isVisible" in entry && !entry.isVisible;
      occlusionStartTime = isOccluded ? Math.min(occlusionStartTime, entry.time) : Infinity;
    }
  }, options);
  observer.observe(element);
  // Chromium keeps reporting a frame as occluded after its tab was hidden, until it is observed anew.
  document.addEventListener("visibilitychange", () => {
    observer.disconnect();
    if (!document.hidden) observer.observe(element);
  });
  return (event) => event.isTrusted && performance.now() - occlusionStartTime < MAX_OCCLUSION_MS;
}
