package company

import (
	"github.com/go-fluig/go-fluig/fluig/fluigtest/internal/procxml"
	"github.com/go-fluig/go-fluig/fluig/fluigtest/internal/store"
)

// Names and texts of the sample processes.
const (
	purchaseProcess = "compras"
	VacationProcess = "Pedido de férias"
	workDaySeconds  = 8 * 60 * 60

	blockedCostCentre        = "9.99"
	blockedCostCentreMessage = "O ERP recusou o pedido: centro de custo " + blockedCostCentre + " bloqueado."
)

const purchaseTaskScript = `function beforeTaskSave(colleagueId, nextSequenceId, userList) {
  if (String(hAPI.getCardValue("valor")).indexOf("-") == 0) {
    throw "O valor da compra não pode ser negativo.";
  }
}
`

const purchaseServiceScript = `function servicetask12(attempt, message) {
  if (hAPI.getCardValue("centro_custo") == "` + blockedCostCentre + `") {
    throw "` + blockedCostCentreMessage + `";
  }
  log.info("Pedido " + getValue("WKNumProces") + " enviado ao ERP.");
}
`

const largePurchase = `parseFloat(String(hAPI.getCardValue("valor")).replace(/\./g, "").replace(",", ".")) > 50000`

func sampleNode(sequence int, name string, kind procxml.Kind, x, y int) procxml.Node {
	return procxml.Node{State: procxml.State{Sequence: sequence, Name: name, Kind: kind}, X: x, Y: y}
}

func sampleTask(sequence int, name string, x, y int, assignment procxml.Assignment, deadline int) procxml.Node {
	node := sampleNode(sequence, name, procxml.Task, x, y)
	node.Assignment, node.Deadline = assignment, deadline
	return node
}

func purchaseSketch() procxml.Sketch {
	pool := func(group string) procxml.Assignment { return procxml.Assign("Pool Grupo", "Group", group) }
	decision := sampleNode(6, "Aprovada?", procxml.ExclusiveGateway, 310, 150)
	decision.Conditions = []procxml.Condition{
		{Order: 1, Target: 15, ByRules: true, Rules: []procxml.Rule{{Field: "aprovado", Operator: 1, Value: "nao"}}},
		{Order: 2, Target: 7, Expression: largePurchase},
		{Order: 3, Target: 8, Expression: "true"},
	}
	service := sampleNode(12, "Integrar com o ERP", procxml.ServiceTask, 830, 150)
	service.Attempts = 1
	sketch := procxml.Sketch{
		ProcessID: purchaseProcess, Description: "Solicitação de compra", Category: "Suprimentos",
		Manager: procxml.Assign("Papel", "Role", "gestor"),
		Nodes: []procxml.Node{
			sampleNode(4, "Início", procxml.StartEvent, 45, 150),
			sampleTask(5, "Aprovar compra", 175, 150, pool("Compras"), 0),
			decision,
			sampleTask(7, "Parecer jurídico", 310, 45, pool("Juridico"), 2*workDaySeconds),
			sampleNode(8, "Em paralelo", procxml.Fork, 430, 150),
			sampleTask(9, "Emitir pedido", 570, 150, procxml.Assign("Usuário", "User", store.AdminCode), 0),
			sampleTask(10, "Reservar orçamento", 570, 235, pool("Financeiro"), 0),
			sampleNode(11, "Junção", procxml.Join, 700, 150),
			service,
			sampleTask(13, "Confirmar recebimento", 1010, 150, procxml.Assign("Executor Atividade", "BaseActivity", "4"), 5*workDaySeconds),
			sampleNode(14, "Concluída", procxml.EndEvent, 1140, 150),
			sampleNode(15, "Recusada", procxml.EndEvent, 310, 235),
		},
		Scripts: []procxml.Script{{Event: "servicetask12", Code: purchaseServiceScript}},
	}
	for _, link := range [][2]int{{4, 5}, {5, 6}, {6, 15}, {6, 7}, {6, 8}, {7, 8}, {8, 9}, {8, 10}, {9, 11}, {10, 11}, {11, 12}, {12, 13}, {13, 14}} {
		sketch.Links = append(sketch.Links, procxml.Link{From: link[0], To: link[1]})
	}
	return sketch
}

func vacationSketch() procxml.Sketch {
	return procxml.Sketch{
		ProcessID: VacationProcess, Description: "Pedido de férias", Category: "RH",
		Nodes: []procxml.Node{
			sampleNode(1, "Início", procxml.StartEvent, 45, 50),
			sampleTask(2, "Aprovar férias", 175, 50, procxml.Assign("Papel", "Role", "gestor"), 0),
			sampleNode(3, "Aprovado", procxml.EndEvent, 310, 50),
			sampleNode(4, "Recusado", procxml.EndEvent, 175, 135),
		},
		Links: []procxml.Link{{From: 1, To: 2, CanReturn: true}, {From: 2, To: 3}, {From: 2, To: 4}},
	}
}
