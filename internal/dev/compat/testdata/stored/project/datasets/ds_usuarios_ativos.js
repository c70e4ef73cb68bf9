// Usuários ativos, lidos do dataset interno colleague.
function createDataset(fields, constraints, sortFields) {
	var ativos = DatasetFactory.createConstraint("active", "true", "true", ConstraintType.MUST);
	var usuarios = DatasetFactory.getDataset("colleague", null, [ativos], ["colleagueName"]);
	log.info("usuários ativos: " + usuarios.rowsCount);

	var dataset = DatasetBuilder.newDataset();
	dataset.addColumn("matricula");
	dataset.addColumn("nome");
	for (var i = 0; i < usuarios.rowsCount; i++) {
		dataset.addRow([usuarios.getValue(i, "colleaguePK.colleagueId"), usuarios.getValue(i, "colleagueName")]);
	}
	return dataset;
}
