// Ponte para as sentenças do RM. Como as pontes em uso, só registra os erros no log.
function createDataset(fields, constraints, sortFields) {
	var colunas = (fields || []).map(function (campo) { return String(campo).toUpperCase(); });
	var dataset = DatasetBuilder.newDataset();
	colunas.forEach(function (coluna) { dataset.addColumn(coluna); });

	var linhas = [];
	try {
		linhas = consultar(constraints || []).split("<Resultado>").slice(1);
	} catch (e) {
		log.error("ds_generic_rm_sql: " + e);
	}
	(linhas.length ? linhas : [""]).forEach(function (linha) {
		dataset.addRow(colunas.map(function (coluna) {
			var inicio = linha.indexOf("<" + coluna + ">");
			return inicio < 0 ? "" : linha.substring(inicio + coluna.length + 2, linha.indexOf("</" + coluna + ">"));
		}));
	});
	return dataset;
}

function consultar(constraints) {
	var chave = { CODSENTENCA: "", CODCOLIGADA: "0", CODAPLICACAO: "G" };
	var parametros = "";
	for (var i = 0; i < constraints.length; i++) {
		var nome = String(constraints[i].fieldName).toUpperCase();
		if (nome in chave) {
			chave[nome] = String(constraints[i].initialValue);
		} else {
			parametros += (nome === "COLIGADA" ? "CODCOLIGADA" : nome) + "=" + constraints[i].initialValue + ";";
		}
	}
	var porta = ServiceManager.getService("wsConsultaSQL").instantiate("com.totvs.WsConsultaSQL").getRMIwsConsultaSQL();
	return String(porta.realizarConsultaSQL(chave.CODSENTENCA, chave.CODCOLIGADA, chave.CODAPLICACAO, parametros));
}
