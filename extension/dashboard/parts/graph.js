// Draws the friend graph on a canvas. The daemon computes the layout.

import { pollUntilReady } from "../../shared/daemon.js";
import { createElement, getMessage, setChildren } from "../../shared/dom.js";
import { formatInlineName } from "../../shared/format.js";
import { createBox, createMutedText } from "./layout.js";
import { assignColors } from "./records.js";

/** @import { GraphResponse, GroupSize } from "schema" */

/** The maximum distance from the pointer to a node that shows its tooltip. Chosen by judgement. */
const HOVER_RADIUS_PIXELS = 14;

/** One account's friend graph. `element` is empty until `update` resolves. */
export class FriendGraph {
  #canvas = createElement("canvas", { role: "img", ariaLabel: getMessage("graphLabel") });
  #tooltip = createElement("span", { className: "tip", hidden: true });
  #note = createMutedText();
  element = createBox("graph", this.#canvas, this.#tooltip, this.#note);
  #account;
  #signal;
  #latestRequestId = 0;
  /** @type {GraphResponse | undefined} */
  #graph;
  /** @type {GroupSize[]} */
  #groups = [];
  /** @type {string | undefined} */
  #highlightedId;

  /**
   * @param {string} account
   * @param {AbortSignal} signal
   */
  constructor(account, signal) {
    this.#account = account;
    this.#signal = signal;
    const resizeObserver = new ResizeObserver(() => this.#drawGraph());
    resizeObserver.observe(this.#canvas);
    signal.addEventListener("abort", () => resizeObserver.disconnect());
    matchMedia("(prefers-color-scheme: dark)").addEventListener("change", () => this.#drawGraph(), {
      signal,
    });
    this.#canvas.addEventListener("pointermove", (event) => this.#updateTooltip(event));
    this.#canvas.addEventListener("pointerleave", () => {
      this.#tooltip.hidden = true;
    });
  }

  /**
   * Fetches the layout and draws it, with the colors of `groups`.
   * @param {GroupSize[]} groups
   * @param {string} [highlightedId] The id of a friend to highlight, with their edges.
   */
  async update(groups, highlightedId) {
    const requestId = ++this.#latestRequestId;
    const graph = await pollUntilReady("/v1/graph", { account: this.#account }, this.#signal);
    if (requestId !== this.#latestRequestId) return;
    [this.#graph, this.#groups, this.#highlightedId] = [graph, groups, highlightedId];
    const truncationNote =
      graph.ids.length < graph.friends && getMessage("graphPart", graph.ids.length, graph.friends);
    this.#note.textContent = truncationNote || getMessage(graph.links.length ? "graphKey" : "graphNoLinks");
    this.element.classList.add("drawn");
    this.#drawGraph();
  }

  /**
   * Scales the layout to the canvas.
   * @returns {[number, number][]} The [x, y] of each node, in CSS pixels.
   */
  #computePositions() {
    const { x = [], y = [] } = this.#graph ?? {};
    const { clientWidth: width, clientHeight: height } = this.#canvas;
    const [maxX, maxY] = [x, y].map((values) => Math.max(0.1, ...values.map(Math.abs)));
    return x.map((_, index) => [
      width / 2 + (x[index] / maxX) * (width / 2 - 14),
      height / 2 + (y[index] / maxY) * (height / 2 - 14),
    ]);
  }

  #drawGraph() {
    const canvas = this.#canvas;
    const context = canvas.getContext("2d");
    if (!this.#graph || !context) return;
    const { ids, groups, links } = this.#graph;
    canvas.width = canvas.clientWidth * devicePixelRatio;
    canvas.height = canvas.clientHeight * devicePixelRatio;
    context.scale(devicePixelRatio, devicePixelRatio);
    const points = this.#computePositions();
    const getColor = assignColors(this.#groups);
    const textColor = getComputedStyle(canvas).color;
    const highlightedIndex = ids.indexOf(this.#highlightedId ?? "");

    for (let index = 0; index < links.length; index += 2) {
      const [from, to] = [links[index], links[index + 1]];
      const isHighlighted = from === highlightedIndex || to === highlightedIndex;
      context.strokeStyle = isHighlighted
        ? textColor
        : getColor(groups[from] === groups[to] ? groups[from] : null);
      context.globalAlpha = isHighlighted ? 0.55 : Math.min(0.5, 8 / Math.sqrt(links.length));
      context.beginPath();
      context.moveTo(...points[from]);
      context.lineTo(...points[to]);
      context.stroke();
    }
    context.globalAlpha = 1;
    const radius = Math.min(8, Math.max(2.2, canvas.clientHeight / 7 / Math.sqrt(ids.length)));
    /**
     * Draws node `index` in the color `style`.
     * @param {number} index
     * @param {number} discRadius
     * @param {string} style
     */
    const drawDisc = (index, discRadius, style) => {
      context.fillStyle = style;
      context.beginPath();
      context.arc(...points[index], discRadius, 0, 2 * Math.PI);
      context.fill();
    };
    for (const index of ids.keys()) drawDisc(index, radius, getColor(groups[index]));
    if (highlightedIndex >= 0) drawDisc(highlightedIndex, radius + 4, textColor);
  }

  /**
   * Shows the name and group of the node nearest to the pointer.
   * @param {PointerEvent} event
   */
  #updateTooltip({ offsetX, offsetY }) {
    const distances = this.#computePositions().map(([x, y]) => Math.hypot(x - offsetX, y - offsetY));
    const nearestIndex = distances.indexOf(Math.min(HOVER_RADIUS_PIXELS, ...distances));
    this.#tooltip.hidden = nearestIndex < 0;
    if (nearestIndex < 0 || !this.#graph) return;
    const { names, groups } = this.#graph;
    const group = this.#groups.find(({ id }) => id === groups[nearestIndex]);
    setChildren(
      this.#tooltip,
      formatInlineName(names[nearestIndex]),
      group && ` · ${formatInlineName(group.name)}`,
    );
    const relativeX = offsetX / this.#canvas.clientWidth;
    Object.assign(this.#tooltip.style, {
      left: `${offsetX}px`,
      top: `${offsetY + 16}px`,
      translate: `${-100 * relativeX}%`,
    });
  }
}
