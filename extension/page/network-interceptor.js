// Runs in the page's main world, and reports the page's own requests to the content script.
// It reads no request headers, which carry tokens. The page can forge every event, so they are untrusted.

(() => {
  const EXCHANGE_EVENT = "whosees:http-exchange";
  const FILTER_EVENT = "whosees:interceptor-filter";
  const ERROR_EVENT = "whosees:interceptor-error";
  const PROBE_EVENT = "whosees:interceptor-probe";
  // The number of exchanges that are buffered until the content script sets a filter. Chosen by judgement.
  const MAX_BUFFERED_EXCHANGES = 100;

  // This script is injected again whenever a site is enabled. An earlier instance cancels the probe.
  if (!document.dispatchEvent(new CustomEvent(PROBE_EVENT, { cancelable: true }))) return;
  document.addEventListener(PROBE_EVENT, (event) => event.preventDefault());

  /** @type {((url: string, body: string) => boolean) | undefined} */
  let matchesFilter;
  /** @type {RegExp | undefined} */
  let urlFilter;
  /** @type {{url: string, body: string, dispatchExchange: () => void}[]} */
  const bufferedExchanges = [];

  document.addEventListener(FILTER_EVENT, (event) => {
    const sources = JSON.parse(/** @type {CustomEvent<string>} */ (event).detail);
    const [urlPattern, bodyPattern] = sources.map((/** @type {string} */ source) => new RegExp(source));
    urlFilter = urlPattern;
    matchesFilter = (url, body) => urlPattern.test(url) && bodyPattern.test(body);
    for (const { url, body, dispatchExchange } of bufferedExchanges.splice(0))
      if (matchesFilter(url, body)) dispatchExchange();
  });

  /** This world has no extension API, so the content script writes the log entry. */
  const reportFailure = () => void document.dispatchEvent(new CustomEvent(ERROR_EVENT));

  /** @param {string} url */
  const shouldIntercept = (url) =>
    urlFilter ? urlFilter.test(url) : bufferedExchanges.length < MAX_BUFFERED_EXCHANGES;

  /**
   * @param {unknown} body
   * @returns {string} A form becomes a query string, with each file as its name. A binary body becomes "".
   */
  function serializeBody(body) {
    if (typeof body === "string" || body instanceof URLSearchParams) return String(body);
    if (!(body instanceof FormData)) return "";
    const fields = [...body].map(([name, value]) => [name, value instanceof File ? value.name : value]);
    return String(new URLSearchParams(fields));
  }

  /**
   * @param {{method: string, url: string, body: string, startTime: number}} request
   * @param {() => Promise<{responseBody: string, status: number, link: string}>} readResponse Called only if
   *   `request` matches the filter.
   */
  function reportExchange(request, readResponse) {
    // Only a string passes between worlds. The response body may be long, so it follows the JSON unescaped.
    const dispatchExchange = () =>
      readResponse().then(({ responseBody, ...metadata }) => {
        const detail = `${JSON.stringify({ ...request, ...metadata })}\n${responseBody}`;
        document.dispatchEvent(new CustomEvent(EXCHANGE_EVENT, { detail }));
      }, reportFailure);
    if (!matchesFilter) bufferedExchanges.push({ ...request, dispatchExchange });
    else if (matchesFilter(request.url, request.body)) dispatchExchange();
  }

  /**
   * @template {Function} F
   * @param {F} original
   * @param {(self: any, args: any[]) => ((result: any) => void) | void} beforeCall May return a callback for
   *   the result of `original`.
   * @returns {F} A proxy that returns what `original` returns, even if `beforeCall` throws.
   */
  function wrapFunction(original, beforeCall) {
    return new Proxy(original, {
      apply(target, self, args) {
        let afterCall;
        try {
          afterCall = beforeCall(self, args);
        } catch {
          reportFailure();
        }
        const result = Reflect.apply(target, self, args);
        afterCall?.(result);
        return result;
      },
    });
  }

  /** @type {WeakMap<XMLHttpRequest, {method: string, url: string}>} */
  const openArguments = new WeakMap();
  const xhrPrototype = XMLHttpRequest.prototype;

  xhrPrototype.open = wrapFunction(xhrPrototype.open, (xhr, [method, url]) => {
    openArguments.set(xhr, { method: method.toUpperCase(), url: new URL(url, document.baseURI).href });
  });

  xhrPrototype.send = wrapFunction(xhrPrototype.send, (/** @type {XMLHttpRequest} */ xhr, [body]) => {
    const { method = "", url = "" } = openArguments.get(xhr) ?? {};
    if (!shouldIntercept(url)) return;
    const request = { method, url, body: serializeBody(body), startTime: performance.now() };
    const handleLoadEnd = () => {
      if (matchesFilter?.(url, request.body) === false) return;
      const { status, response } = xhr;
      const link = xhr.getAllResponseHeaders().match(/^link: (.*)$/im)?.[1] ?? "";
      const getBody = () => (typeof response === "string" ? response : JSON.stringify(response));
      reportExchange(request, async () => ({ status, link, responseBody: getBody() }));
    };
    xhr.addEventListener("loadend", handleLoadEnd, { once: true });
  });

  window.fetch = wrapFunction(window.fetch, (_, [resource, options]) => {
    const requestObject = resource instanceof Request ? resource : undefined;
    const url = requestObject?.url ?? new URL(resource, document.baseURI).href;
    if (!shouldIntercept(url)) return;
    const method = (options?.method ?? requestObject?.method ?? "GET").toUpperCase();
    const requestClone = options?.body === undefined ? requestObject?.clone() : undefined;
    const request = { method, url, body: serializeBody(options?.body), startTime: performance.now() };
    if (!requestClone && matchesFilter?.(url, request.body) === false) return;
    /** @param {Response} response */
    const handleResponse = async (response) => {
      const { status, headers } = response;
      // A clone of a stream or a video would be buffered for as long as it runs.
      const isText = !/^(audio|image|video)\/|event-stream/.test(headers.get("content-type") ?? "");
      const responseClone = isText ? response.clone() : undefined;
      const link = headers.get("link") ?? "";
      if (requestClone) request.body = await requestClone.text();
      reportExchange(request, async () => ({
        status,
        link,
        responseBody: (await responseClone?.text()) ?? "",
      }));
    };
    return (/** @type {Promise<Response>} */ result) => result.then(handleResponse).catch(reportFailure);
  });

  window.addEventListener("submit", ({ target: form, defaultPrevented, submitter }) => {
    if (defaultPrevented || !(form instanceof HTMLFormElement)) return;
    const url = new URL(form.getAttribute("action") ?? "", document.baseURI).href;
    // Never buffered: the form may contain a password.
    if (!urlFilter?.test(url)) return;
    const body = serializeBody(new FormData(form, submitter));
    const request = { method: "SUBMIT", url, body, startTime: performance.now() };
    reportExchange(request, async () => ({ status: 0, link: "", responseBody: "" }));
  });
})();
