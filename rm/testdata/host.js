// Runs dataset scripts on Rhino, with JNDI and an H2 database. It reads one
// JSON request a line and answers each with one line.
var H2 = "jdbc:h2:mem:rm;DB_CLOSE_DELAY=-1";
var connections = [];

function javaText(text) { return new java.lang.String(text); }

// A datasource that the container manages refuses transactions.
function managed(connection) {
  return {
    setAutoCommit: function () { throw new java.sql.SQLException("You cannot set autocommit during a managed transaction"); },
    prepareStatement: function (sql) { return connection.prepareStatement(sql); },
    close: function () { connection.close(); }
  };
}

function datasource(wrap) {
  return {
    getConnection: function () {
      var connection = new org.h2.Driver().connect(H2, new java.util.Properties());
      connections.push(connection);
      return wrap(connection);
    }
  };
}

var names = { "/jdbc/Corpore": datasource(function (c) { return c; }), "/jdbc/Managed": datasource(managed) };
javax.naming.spi.NamingManager.setInitialContextFactoryBuilder(function () {
  return new javax.naming.spi.InitialContextFactory({
    getInitialContext: function () {
      return new javax.naming.Context({
        lookup: function (name) {
          if (!names[name]) throw new javax.naming.NameNotFoundException(name);
          return names[name];
        }
      });
    }
  });
});

var setup = names["/jdbc/Corpore"].getConnection();
setup.createStatement().execute(
  "CREATE TABLE PESSOA (ID INT PRIMARY KEY, NOME VARCHAR(80), SALDO DECIMAL(22,2), FOTO VARBINARY(8), NOTA CLOB, NASCIMENTO DATE);" +
  "INSERT INTO PESSOA VALUES (1, 'Ana', 12345678901234567890.10, X'00FF80', 'longa', DATE '1988-03-14'), (2, NULL, NULL, NULL, NULL, NULL);" +
  "CREATE TABLE SERV_DADOS (COD_EMPRESA BIGINT, NOM_SERV_DADOS VARCHAR, DES_SERV_DADOS VARCHAR, IDI_TIP_SERV INT, NOM_URL_SERV VARCHAR," +
  " DRIVER VARCHAR, WS_ENGINE VARCHAR, SOAP_AUTHENTICATION_TYPE VARCHAR);" +
  "INSERT INTO SERV_DADOS VALUES (1, 'wsDataServer', 'RM', 1, 'http://rm.example', NULL, 'CXF', 'basic'), (2, 'outra', '', 1, '', '', '', '')");
setup.close();

var log = { warn: function (text) { java.lang.System.err.println(text); } };
var DatasetBuilder = {
  newDataset: function () {
    return { columns: [], rows: [], addColumn: function (name) { this.columns.push(name); }, addRow: function (row) { this.rows.push(row); } };
  }
};
var DatasetFactory = {
  getDataset: function () { return { rowsCount: 1, getValue: function (row, column) { return javaText("rm-" + column); } }; }
};

// RM's port keeps the last record, and wants the login of the dataset above.
var record;
var port = {
  getSchema: function () {
    return javaText('<P><schema><element name="P" IsDataSet="true"><element name="T"><element name="ID" type="int"/><element name="NOME"/></element>' +
      '<unique PrimaryKey="true"><selector xpath=".//T"/><field xpath="ID"/></unique></element></schema></P>');
  },
  saveRecord: function (name, xml) { record = xml; return javaText("7"); },
  readRecord: function () { return javaText(record); }
};
var ServiceManager = {
  getService: function () {
    return {
      instantiate: function () { return { getRMIwsDataServer: function () { return {}; } }; },
      getBean: function () {
        return { getBasicAuthenticatedClient: function (bare, contract, user, password) { return user === "rm-u" && password === "rm-p" ? port : bare; } };
      }
    };
  }
};

function answer(request) {
  var constraints = request.constraints && java.lang.reflect.Array.newInstance(java.lang.Object, request.constraints.length);
  (request.constraints || []).forEach(function (c, i) {
    constraints[i] = { fieldName: javaText(c._field), initialValue: javaText(c._initialValue) };
  });
  var dataset = new Function(request.source + "\nreturn createDataset;")()(null, constraints, null);
  if (connections.some(function (c) { return !c.isClosed(); })) throw "a connection was left open";
  return { content: { columns: dataset.columns, values: dataset.rows.map(function (row) { return { answer: row[0] }; }) } };
}

var input = new java.io.BufferedReader(new java.io.InputStreamReader(java.lang.System["in"], "UTF-8"));
var output = new java.io.PrintStream(java.lang.System.out, true, "UTF-8");
for (var line = input.readLine(); line !== null; line = input.readLine()) {
  output.println(JSON.stringify(answer(JSON.parse(line))));
}
