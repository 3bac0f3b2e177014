// Runs first in a framed preview. A browser that blocks third-party cookies may refuse the frame its storage, which
// would crash most pages. It still accepts a partitioned cookie, so a small storage is kept in those instead.
(() => {
  const COOKIE_CHARS = 3000;

  function standIn(name, cookies, lifetime) {
    const names = Array.from({ length: cookies }, (_, part) => `__Host-agentstore-${name}-${part}`);

    function load() {
      const jar = new Map(document.cookie.split("; ").map((cookie) => cookie.split("=")));
      try {
        const packed = atob(names.map((each) => jar.get(each) ?? "").join(""));
        return new Map(JSON.parse(new TextDecoder().decode(Uint8Array.from(packed, (byte) => byte.charCodeAt(0)))));
      } catch {
        return new Map();
      }
    }

    function save(next) {
      const bytes = new TextEncoder().encode(JSON.stringify([...next]));
      if (bytes.length > (cookies * COOKIE_CHARS * 3) / 4) {
        throw new DOMException(`This frame's ${name} is full. Open the preview in a new tab.`, "QuotaExceededError");
      }
      const packed = btoa(String.fromCharCode(...bytes));
      names.forEach((each, part) => {
        const value = packed.slice(part * COOKIE_CHARS, (part + 1) * COOKIE_CHARS);
        document.cookie = `${each}=${value}; Path=/; SameSite=None; Secure; Partitioned; ${lifetime}`;
      });
      items = next;
    }

    let items = load();
    const storage = {
      get length() {
        return items.size;
      },
      key: (index) => [...items.keys()][index] ?? null,
      getItem: (key) => items.get(String(key)) ?? null,
      setItem: (key, value) => save(new Map(items).set(String(key), String(value))),
      removeItem: (key) => save(new Map([...items].filter(([each]) => each !== String(key)))),
      clear: () => save(new Map()),
    };
    // Items are properties too, as in `localStorage.best = 4`.
    return new Proxy(storage, {
      get: (_, key) => (key in storage ? storage[key] : items.get(key)),
      set: (_, key, value) => (storage.setItem(key, value), true),
      deleteProperty: (_, key) => (storage.removeItem(key), true),
      has: (_, key) => key in storage || items.has(key),
      ownKeys: () => [...items.keys()],
      getOwnPropertyDescriptor: (_, key) =>
        items.has(key) ? { value: items.get(key), writable: true, enumerable: true, configurable: true } : undefined,
    });
  }

  // A browser keeps about 10 kB of partitioned cookies for a site.
  for (const [name, cookies, lifetime] of [["localStorage", 2, "Max-Age=31536000"], ["sessionStorage", 1, ""]]) {
    try {
      void window[name];
    } catch {
      Object.defineProperty(window, name, { value: standIn(name, cookies, lifetime), configurable: true });
    }
  }
})();
