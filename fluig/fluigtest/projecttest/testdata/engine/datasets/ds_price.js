function createDataset(fields, constraints) {
	var connection = new javax.naming.InitialContext().lookup("jdbc/Erp").getConnection();
	var found = connection.createStatement().executeQuery("SELECT price FROM prices");
	var dataset = DatasetBuilder.newDataset();
	dataset.addColumn("price");
	while (found.next()) dataset.addRow([found.getString("price")]);
	connection.close();
	return dataset;
}
