// Runs dataset scripts on Rhino. It reads one JSON request a line and answers each with one line.
var DatasetBuilder = {
  newDataset: function () {
    return { rows: [], addColumn: function () {}, addRow: function (row) { this.rows.push({ answer: row[0] }); } };
  }
};

function answer(request) {
  Object.keys(request.properties).forEach(function (name) { java.lang.System.setProperty(name, request.properties[name]); });
  var constraints = request.constraints.map(function (c) {
    return { fieldName: new java.lang.String(c._field), initialValue: new java.lang.String(c._initialValue) };
  });
  return { content: { values: new Function(request.source + "\nreturn createDataset;")()(null, constraints, null).rows } };
}

var input = new java.io.BufferedReader(new java.io.InputStreamReader(java.lang.System["in"], "UTF-8"));
var output = new java.io.PrintStream(java.lang.System.out, true, "UTF-8");
for (var line = input.readLine(); line !== null; line = input.readLine()) {
  output.println(JSON.stringify(answer(JSON.parse(line))));
}
