// Catálogo de 750 produtos. Ignora campos, filtros e ordenação.
function createDataset(fields, constraints, sortFields) {
	var tipos = ["Parafuso", "Chapa de aço", "Válvula", "Conexão", "Rolamento"];
	var dataset = DatasetBuilder.newDataset();
	dataset.addColumn("codigo");
	dataset.addColumn("descricao");
	dataset.addColumn("preco");
	for (var i = 1; i <= 750; i++) {
		dataset.addRow(["P" + ("0000" + i).slice(-4), tipos[i % tipos.length] + " nº " + i, (i * 137 % 9000 + 100) / 100]);
	}
	return dataset;
}
