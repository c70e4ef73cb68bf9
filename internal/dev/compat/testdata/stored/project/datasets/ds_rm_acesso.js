// Conta de integração com o RM de demonstração.
function createDataset(fields, constraints, sortFields) {
	var dataset = DatasetBuilder.newDataset();
	dataset.addColumn("usuario");
	dataset.addColumn("senha");
	dataset.addRow(["demo", "demo"]);
	return dataset;
}
