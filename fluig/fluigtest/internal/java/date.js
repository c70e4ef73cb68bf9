// Returns a Date whose local time is that of the server, UTC-3, whatever the zone of this machine.
(function (Native) {
  const OFFSET = -3 * 3600000;
  const proto = Native.prototype;
  const define = (target, name, value) => Object.defineProperty(target, name, { value, writable: true, configurable: true });
  const shifted = (date) => new Native(date.getTime() + OFFSET);
  const machineOffset = proto.getTimezoneOffset;

  for (const part of ["FullYear", "Month", "Date", "Day", "Hours", "Minutes", "Seconds"]) {
    define(proto, "get" + part, function () { return shifted(this)["getUTC" + part](); });
    if (part === "Day") continue;
    define(proto, "set" + part, function (...values) { return this.setTime(shifted(this)["setUTC" + part](...values) - OFFSET); });
  }
  define(proto, "getYear", function () { return this.getFullYear() - 1900; });
  define(proto, "setYear", function (year) { return this.setFullYear(year < 100 ? 1900 + Number(year) : year); });
  define(proto, "getTimezoneOffset", () => -OFFSET / 60000);

  // Each text is built from the words of toUTCString: weekday, day, month, year and time.
  const text = (name, build) => define(proto, name, function () {
    return isNaN(this) ? "Invalid Date" : build(shifted(this).toUTCString().replace(",", "").split(" "), this);
  });
  const months = "janeiro fevereiro março abril maio junho julho agosto setembro outubro novembro dezembro".split(" ");
  text("toDateString", (w) => `${w[0]} ${w[2]} ${w[1]} ${w[3]}`);
  text("toTimeString", (w) => w[4] + " GMT-0300 (BRT)");
  text("toString", (w, date) => date.toDateString() + " " + date.toTimeString());
  text("toLocaleDateString", (w, date) => `${Number(w[1])} de ${months[date.getMonth()]} de ${w[3]}`);
  text("toLocaleTimeString", (w) => w[4] + " BRT");
  text("toLocaleString", (w, date) => date.toLocaleDateString() + " " + date.toLocaleTimeString());

  function parse(value) {
    const source = String(value).trim();
    const slashes = /^(\d+)\/(\d+)\/(\d+)(?:,? +(\d+):(\d+)(?::(\d+))?)?$/.exec(source);
    if (slashes) {
      const [a, b, c, hours, minutes, seconds] = slashes.slice(1).map((digits) => Number(digits || 0));
      const [year, month, day] = a >= 70 ? [a, b, c] : [c, a, b];
      return Native.UTC(year, month - 1, day, hours, minutes, seconds) - OFFSET;
    }
    const time = Native.parse(source);
    const hasZone = /^[-+]?\d+(-\d\d){0,2}$|:\d\d(\.\d+)? ?(Z|[-+]\d\d)|GMT|UTC/.test(source);
    return hasZone ? time : time - machineOffset.call(new Native(time)) * 60000 - OFFSET;
  }

  function Date(...values) {
    if (!new.target) return new Native().toString();
    if (values.length > 1) return new Native(Native.UTC(...values) - OFFSET);
    const isText = typeof values[0] === "string" || values[0] instanceof String;
    return isText ? new Native(parse(values[0])) : new Native(...values);
  }
  Date.prototype = proto;
  define(proto, "constructor", Date);
  define(Date, "parse", parse);
  define(Date, "now", Native.now);
  define(Date, "UTC", Native.UTC);
  return Date;
});
