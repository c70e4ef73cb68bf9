// The globals that Fluig gives every script. __host leads back into Go.

var ConstraintType = { MUST: "MUST", SHOULD: "SHOULD", MUST_NOT: "MUST_NOT" };
var DatasetFieldType = { STRING: "STRING", TEXT: "TEXT", NUMBER: "NUMBER", DATE: "DATE", BOOLEAN: "BOOLEAN" };
var DatasetBuilder, DatasetFactory, ServiceManager, java, javax, Packages, __createDataset, __defineStructure;

function importPackage() {}
function importClass() {}

(function (global) {
  const JSON = { parse: global.JSON.parse, stringify: global.JSON.stringify }; // a script may bring its own
  const text = (value) => (value == null ? "" : String(value));
  const listOrNull = (list) => (list && list.length ? list : null);
  const hide = (target, methods) => {
    for (const name in methods) {
      Object.defineProperty(target, name, { value: methods[name], writable: true, configurable: true });
    }
    return target;
  };

  // Java strings are plain strings here, with the methods that scripts call on them.
  hide(String.prototype, {
    equals(other) { return String(this) === text(other); },
    equalsIgnoreCase(other) { return this.toLowerCase() === text(other).toLowerCase(); },
    isEmpty() { return this.length === 0; },
    contains(part) { return this.includes(part); },
  });

  function ArrayList() {
    return hide([], {
      add(item) { this.push(item); return true; },
      get(i) { return this[i]; },
      size() { return this.length; },
      isEmpty() { return this.length === 0; },
      contains(item) { return this.includes(item); },
      toArray() { return this.slice(); },
    });
  }

  function HashMap() {
    return hide({}, {
      put(key, value) { this[key] = value; },
      get(key) { return this.containsKey(key) ? this[key] : null; },
      containsKey(key) { return Object.prototype.propertyIsEnumerable.call(this, key); },
      remove(key) { delete this[key]; },
      size() { return Object.keys(this).length; },
      keySet() { return Object.assign(ArrayList(), Object.keys(this)); },
    });
  }

  function Integer(value) { return new Number(value); }
  Integer.parseInt = (value) => parseInt(value, 10);

  java = {
    lang: { String, Integer, System: { currentTimeMillis: Date.now } },
    util: { ArrayList, HashMap, LinkedHashMap: HashMap },
  };
  javax = {
    naming: { InitialContext: function () { this.lookup = (name) => __host.lookup(text(name)); this.close = () => {}; } },
  };
  Packages = { java, javax };

  class Dataset {
    constructor(columns, values) { this.columnsName = columns || []; this.values = values || []; }
    addColumn(name) { this.columnsName.push(text(name)); }
    addRow(row) { this.values.push(Array.from(row)); }
    get rowsCount() { return this.values.length; }
    get columnsCount() { return this.columnsName.length; }
    getRowsCount() { return this.rowsCount; }
    getColumnsCount() { return this.columnsCount; }
    getColumnsName() { return this.columnsName; }
    getColumnName(i) { return this.columnsName[i]; }
    getValues() { return this.values; }
    getValue(row, column) {
      const wanted = text(column).toLowerCase();
      const i = typeof column === "number" ? column : this.columnsName.findIndex((name) => name.toLowerCase() === wanted);
      return this.values[row][i] ?? null;
    }
  }

  class Constraint {
    constructor(field, initial, final, type) {
      Object.assign(this, { fieldName: field, initialValue: initial, finalValue: final, constraintType: type, likeSearch: false });
    }
    getFieldName() { return this.fieldName; }
    getInitialValue() { return this.initialValue; }
    getFinalValue() { return this.finalValue; }
    getConstraintType() { return this.constraintType; }
    setLikeSearch(like) { this.likeSearch = Boolean(like); }
  }

  DatasetBuilder = { newDataset: () => new Dataset() };

  DatasetFactory = {
    createConstraint: (field, initial, final, type) => new Constraint(field, initial, final, type),
    getDataset(name, fields, constraints, order) {
      const result = JSON.parse(__host.getDataset(text(name), JSON.stringify({
        Fields: Array.from(fields || [], text),
        Order: Array.from(order || [], text),
        Constraints: Array.from(constraints || [], (c) => ({
          Field: text(c.fieldName), Initial: text(c.initialValue), Final: text(c.finalValue), Type: text(c.constraintType), Like: c.likeSearch,
        })),
      })));
      return result && new Dataset(result.Columns, result.Rows);
    },
  };

  __createDataset = function (json) {
    if (typeof global.createDataset !== "function") throw "the script defines no function createDataset";
    const query = JSON.parse(json);
    const constraints = (query.Constraints || []).map((c) =>
      Object.assign(new Constraint(c.Field, c.Initial, c.Final, c.Type || "MUST"), { likeSearch: c.Like }));
    const result = global.createDataset(listOrNull(query.Fields), listOrNull(constraints), listOrNull(query.Order));
    if (!(result instanceof Dataset)) return "null";
    const cell = (value) => (value instanceof Object && !(value instanceof Number) && !(value instanceof Date) ? String(value) : value);
    return JSON.stringify({ Columns: result.columnsName, Rows: result.values.map((row) => result.columnsName.map((_, i) => cell(row[i]))) });
  };

  __defineStructure = function () {
    if (typeof global.defineStructure !== "function") return "null";
    const fields = [];
    global.addColumn = (name, type) => fields.push({ fieldName: text(name), dataType: type || "STRING" });
    global.setKey = global.addIndex = () => {};
    global.defineStructure();
    return JSON.stringify(fields);
  };

  // A port of an RM service. Without credentials it uses those of the service's record.
  function rmPort(service, user, password) {
    const port = {};
    for (const operation of service.operations) {
      port[operation[0].toLowerCase() + operation.slice(1)] = (...args) =>
        __host.callRM(service.name, operation, text(user), text(password), args.map(text));
    }
    return port;
  }

  function getService(name) {
    const service = __host.service(text(name));
    const helper = {
      getBean: () => helper,
      instantiate(locator) {
        if (locator !== "com.totvs.W" + service.endpoint.slice(1)) throw new Error("java.lang.ClassNotFoundException: " + locator);
        return { ["getRMI" + service.endpoint]: () => rmPort(service) };
      },
      getBasicAuthenticatedClient: (port, contract, user, password) => rmPort(service, user, password),
      getCustomClient: (port, contract, properties) =>
        rmPort(service, properties["basic.authorization.username"], properties["basic.authorization.password"]),
    };
    return helper;
  }

  ServiceManager = { getService, getServiceInstance: getService };
})(this);
