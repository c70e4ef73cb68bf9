// Fornecedores homologados. Só o filtro de igualdade por uf é aplicado.
function defineStructure() {
	addColumn("codigo", DatasetFieldType.STRING);
	addColumn("nome", DatasetFieldType.STRING);
	addColumn("cidade", DatasetFieldType.STRING);
	addColumn("uf", DatasetFieldType.STRING);
	addColumn("limite", DatasetFieldType.NUMBER);
	setKey(["codigo"]);
}

function createDataset(fields, constraints, sortFields) {
	var fornecedores = [
		["000101", "Aços São Bento", "São Paulo", "SP", 150000],
		["000102", "Papelaria Irmãos Brandão", "Campinas", "SP", 8500.5],
		["000103", "Fundição Três Corações", "Belo Horizonte", "MG", 92000],
		["000104", "Transportes Guaíba", "Porto Alegre", "RS", 40000],
		["000105", "Elétrica Paraná & Cia", "Curitiba", "PR", 27300.75],
		["000106", "Embalagens D'Oeste", "Niterói", "RJ", null]
	];
	var uf = null;
	for (var i = 0; constraints != null && i < constraints.length; i++) {
		var c = constraints[i];
		if (c.fieldName == "uf" && c.constraintType == ConstraintType.MUST && !c.likeSearch && c.initialValue == c.finalValue) {
			uf = String(c.initialValue);
		}
	}
	var dataset = DatasetBuilder.newDataset();
	["codigo", "nome", "cidade", "uf", "limite"].forEach(function (coluna) {
		dataset.addColumn(coluna);
	});
	fornecedores.forEach(function (fornecedor) {
		if (uf === null || fornecedor[3] === uf) {
			dataset.addRow(fornecedor);
		}
	});
	return dataset;
}
