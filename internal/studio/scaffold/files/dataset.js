function createDataset(fields, constraints, sortFields) {
	var dataset = DatasetBuilder.newDataset();
	dataset.addColumn("code");
	dataset.addColumn("name");
	dataset.addRow(["1", "First"]);
	dataset.addRow(["2", "Second"]);
	return dataset;
}
