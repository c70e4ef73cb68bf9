function run(input, site) {
  var port;
  try {
    port = connect(site);
  } catch (e) {
    return { stage: "connect", error: describe(e) };
  }
  try {
    var a = input.args;
    var result = a.length === 2 ? port[input.method](a[0], a[1]) : port[input.method](a[0], a[1], a[2]);
    return { stage: "call", result: result === null ? "" : String(result) };
  } catch (e) {
    return { stage: "call", error: describe(e) };
  }
}

// RM's password is read on the server, so it is in no source and no request.
function connect(site) {
  var service = ServiceManager.getService(site.service);
  var port = service.instantiate(site.javaPackage + ".WsDataServer").getRMIwsDataServer();
  if (!site.login) {
    return port;
  }
  var rows = DatasetFactory.getDataset(site.login[0], null, null, null);
  if (rows == null || rows.rowsCount < 1) {
    throw "dataset " + site.login[0] + " gave no rows";
  }
  var user = rows.getValue(0, site.login[1]);
  var password = rows.getValue(0, site.login[2]);
  if (user == null || password == null || String(user) === "" || String(password) === "") {
    throw "dataset " + site.login[0] + " has no value under " + site.login[1] + " or " + site.login[2];
  }
  return service.getBean().getBasicAuthenticatedClient(port, site.javaPackage + ".IwsDataServer", String(user), String(password));
}
