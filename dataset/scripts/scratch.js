// A temporary dataset, made for one call. It does nothing without that call's nonce.
function createDataset(fields, constraints, sortFields) {
  var given = {};
  for (var i = 0; constraints != null && i < constraints.length; i++) {
    given[String(constraints[i].fieldName)] = String(constraints[i].initialValue);
  }
  var dataset = DatasetBuilder.newDataset();
  dataset.addColumn("answer");
  if (given.nonce !== NONCE) {
    return dataset;
  }
  var answer;
  try {
    var input = JSON.parse(decodeURIComponent(given.input.replace(/../g, "%$&")));
    answer = JSON.stringify({ nonce: NONCE, value: run(input, CONSTANTS) });
  } catch (e) {
    answer = JSON.stringify({ nonce: NONCE, error: describe(e) });
  }
  dataset.addRow([answer]);
  return dataset;
}

function describe(e) {
  return String((e && e.message) || e);
}
