function run(values, job) {
  var result = { stage: "connect" };
  var connection, statement, inTransaction;
  try {
    connection = new javax.naming.InitialContext().lookup(job.datasource).getConnection();
    result.stage = "begin";
    inTransaction = begin(connection, job.writes);
    result.stage = "execute";
    statement = connection.prepareStatement(job.sql);
    statement.setQueryTimeout(job.seconds);
    bind(statement, values);
    if (!job.writes) {
      read(statement, job.maxRows, result);
    } else if (write(statement, job.maxRows, result)) {
      result.stage = "commit";
      connection.commit();
    }
  } catch (e) {
    result.error = describe(e);
  }
  try {
    // The connection goes back to a pool. Auto-commit would commit, so it waits for the rollback.
    if (inTransaction) {
      connection.rollback();
      connection.setAutoCommit(true);
    }
  } catch (e) {
    result.rollbackError = describe(e);
  }
  release(statement);
  release(connection);
  return result;
}

// A datasource that the container manages may refuse transactions. A query can do without one.
function begin(connection, required) {
  try {
    connection.setAutoCommit(false);
    return true;
  } catch (e) {
    if (required) {
      throw e;
    }
    return false;
  }
}

function bind(statement, values) {
  var VARCHAR = 12;
  for (var i = 0; i < values.length; i++) {
    var value = values[i];
    if (value === null) {
      statement.setNull(i + 1, VARCHAR);
    } else if (typeof value === "boolean") {
      statement.setBoolean(i + 1, value);
    } else if (typeof value === "string") {
      statement.setString(i + 1, value);
    } else if (value % 1 === 0) {
      statement.setLong(i + 1, value);
    } else {
      statement.setDouble(i + 1, value);
    }
  }
}

function write(statement, maxRows, result) {
  result.affected = Number(statement.executeUpdate());
  return result.affected >= 0 && result.affected <= maxRows;
}

function read(statement, maxRows, result) {
  statement.setMaxRows(maxRows + 1);
  var cursor = statement.executeQuery();
  try {
    var meta = cursor.getMetaData();
    result.labels = [];
    result.types = [];
    result.rows = [];
    for (var i = 1; i <= meta.getColumnCount(); i++) {
      result.labels.push(String(meta.getColumnLabel(i) || ""));
      result.types.push(Number(meta.getColumnType(i)));
    }
    while (result.rows.length <= maxRows && cursor.next()) {
      result.rows.push(readRow(cursor, result.types));
    }
  } finally {
    release(cursor);
  }
}

function readRow(cursor, types) {
  var BINARY = -2, LONGVARBINARY = -4, BLOB = 2004;
  var row = [];
  for (var i = 0; i < types.length; i++) {
    var binary = (types[i] <= BINARY && types[i] >= LONGVARBINARY) || types[i] === BLOB;
    var cell = binary ? cursor.getBytes(i + 1) : cursor.getString(i + 1);
    row.push(cell === null ? null : binary ? hex(cell) : String(cell));
  }
  return row;
}

function hex(bytes) {
  var digits = ["0x"];
  for (var i = 0; i < bytes.length; i++) {
    digits.push(((bytes[i] & 255) + 256).toString(16).substring(1));
  }
  return digits.join("");
}

// A failure to close must not hide the outcome.
function release(resource) {
  try {
    if (resource) {
      resource.close();
    }
  } catch (e) {
    log.warn("closing a JDBC resource: " + describe(e));
  }
}
