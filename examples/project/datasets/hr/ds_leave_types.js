function createDataset(fields, constraints, sortFields) {
	var dataset = DatasetBuilder.newDataset();
	dataset.addColumn("code");
	dataset.addColumn("name");
	dataset.addColumn("maxDays");
	dataset.addRow(["vacation", "Férias", "30"]);
	dataset.addRow(["study", "Licença para estudo", "5"]);
	log.info("ds_leave_types: " + dataset.rowsCount + " kinds");
	return dataset;
}
