package company

import (
	"errors"
	"time"

	"github.com/go-fluig/go-fluig/fluig/fluigtest/internal/procxml"
	"github.com/go-fluig/go-fluig/fluig/fluigtest/internal/script"
	"github.com/go-fluig/go-fluig/fluig/fluigtest/internal/store"
	"github.com/go-fluig/go-fluig/fluig/fluigtest/internal/workflow"
)

// seedBPM adds two processes and their requests.
//
// "compras" uses the form of ds_compras and is managed by the role gestor, which
// includes demo. Versions 1 and 2 are released. Version 2 is in use and adds a
// beforeTaskSave that refuses a negative valor.
//
//	 4 Início
//	 5 Aprovar compra         Pool:Group:Compras, which demo may take
//	 6 Aprovada?              aprovado = nao: 15; valor above 50.000: 7; else 8
//	 7 Parecer jurídico       Pool:Group:Juridico, which is empty; 2 days
//	 8 fork                   to 9 (thread 1) and 10 (thread 2)
//	 9 Emitir pedido          demo
//	10 Reservar orçamento     Pool:Group:Financeiro, which demo may take
//	11 join
//	12 Integrar com o ERP     service task; fails for centro_custo 9.99
//	13 Confirmar recebimento  the requester; 5 days
//	14 Concluída, 15 Recusada
//
// "Pedido de férias" has no form and no manager: 1 Início, then 2 Aprovar férias,
// then the ends 3 and 4 or back to 1. State 2 has two candidates, so a start
// without an assignee gives 412. Its summary by state always fails, as that of
// some real processes does.
//
// Request 101 starts on 2 March 2026 at 09:00, and each later one a day after.
// Every purchase has two child rows.
//
//	101  finished, on version 1
//	102  in the pool of state 5, on version 1
//	103  cancelled
//	104  stuck in 13: its assignee, André, is inactive
//	105  stuck in 7: the pool is empty
//	106  stuck in 12: the service task failed
//	107  in the parallel states 9 and 10
//	108  in 5, taken by demo, with two attachments
//	109  in the pool of state 5, requested by demo
//	110  a vacation request, with demo in state 2
func (s *Company) seedBPM() {
	if s.Config.Empty {
		return
	}
	s.BPM.LastNumber = 100
	seeder := &bpmSeeder{bpmHost: bpmHost{server: s}}
	seeder.now = func() time.Time { return seeder.clock }
	seeder.engine = workflow.Engine{Store: &s.BPM, Host: seeder, Company: store.CompanyID}
	seeder.seed()
}

// bpmSeeder plays the sample requests through the engine. It answers for the scripts, so that none has to run.
type bpmSeeder struct {
	bpmHost
	engine  workflow.Engine
	clock   time.Time
	request *workflow.Request
	card    map[string]string
}

func (b *bpmSeeder) seed() {
	purchases := b.release(purchaseSketch(), b.server.State.GED.FormByDataset("ds_compras").ID)
	b.purchase(CodeAna, "Papelaria Exemplo", "350,00", "1.01").approve().order().send(0, CodeAna)
	b.purchase(CodeAna, "Móveis Modelo", "4.200,00", "1.02")

	purchases.Branch()
	purchases.Latest().Scripts = append(purchases.Latest().Scripts,
		workflow.Script{Event: "beforeTaskSave", Revision: 1, Code: "function beforeTaskSave(colleagueId, nextSequenceId, userList) {}\n"},
		workflow.Script{Event: "beforeTaskSave", Revision: 2, Code: purchaseTaskScript})
	seeded(b.engine.Release(purchases, purchases.Latest()))

	b.purchase(codeCecilia, "Papelaria Exemplo", "89,90", "2.01").tick()
	seeded(b.engine.Cancel(b.request, codeCecilia, "Pedido em duplicidade."))
	b.purchase(codeAndre, "Informática Fictícia", "7.800,00", "3.01").approve().order()
	b.purchase(codeMarcia, "Móveis Modelo", "86.000,00", "1.02").approve()
	b.purchase(CodeAna, "Informática Fictícia", "12.500,00", blockedCostCentre).approve().order()
	b.purchase(codeCecilia, "Móveis Modelo", "2.150,00", "2.01").approve()
	b.purchase(CodeAna, "Papelaria Exemplo", "1.234,56", "1.01",
		workflow.File{Name: "orçamento.txt", Content: []byte("Orçamento 2026/031: R$ 1.234,56.\n")},
		workflow.File{Name: "foto.png", Content: []byte(onePixelPNG)}).take(0, store.AdminCode)
	b.purchase(store.AdminCode, "Informática Fictícia", "980,00", "3.01")

	b.release(vacationSketch(), 0)
	b.start(VacationProcess, workflow.Move{User: codeCecilia, Assignees: []string{store.AdminCode}, Comment: "De 6 a 24 de abril."})
}

// seeded stops on an error, which can only be a mistake in the sample data.
func seeded(err error) {
	if err != nil {
		panic("fluigtest: sample processes: " + err.Error())
	}
}

func (b *bpmSeeder) release(sketch procxml.Sketch, formID int) *workflow.Process {
	draft, err := workflow.NewDraft(sketch.XML(), store.StoredText)
	seeded(err)
	draft.FormID = formID
	p, err := b.engine.Create("", draft)
	seeded(err)
	seeded(b.engine.Release(p, draft))
	return p
}

func (b *bpmSeeder) start(processID string, move workflow.Move) *bpmSeeder {
	b.clock = time.Date(2026, time.March, 2+len(b.engine.Requests), 9, 0, 0, 0, workflow.Zone())
	outcome, err := b.engine.Start(processID, move)
	seeded(err)
	b.request = outcome.Request
	return b
}

func (b *bpmSeeder) purchase(requester, supplier, amount, costCentre string, files ...workflow.File) *bpmSeeder {
	b.card = map[string]string{
		"solicitante": b.server.AssigneeName(requester), "fornecedor": supplier, "valor": amount, "centro_custo": costCentre,
		"justificativa": "Reposição para o segundo trimestre", "aprovado": "",
		"produto___1": "Item de catálogo", "quantidade___1": "10", "produto___2": "Frete", "quantidade___2": "1",
	}
	return b.start(purchaseProcess, workflow.Move{User: requester, Card: b.card, Files: files})
}

func (b *bpmSeeder) tick() { b.clock = b.clock.Add(25 * time.Minute) }

func (b *bpmSeeder) take(thread int, user string) *bpmSeeder {
	b.tick()
	seeded(b.engine.Take(b.request, thread, user))
	b.request = b.engine.Requests[len(b.engine.Requests)-1]
	return b
}

func (b *bpmSeeder) send(thread int, user string) *bpmSeeder {
	b.tick()
	outcome, err := b.engine.Send(b.request, b.request.InThread(thread), workflow.Move{User: user, Card: b.card})
	seeded(err)
	b.request = outcome.Request
	return b
}

func (b *bpmSeeder) approve() *bpmSeeder {
	b.card["aprovado"] = "sim"
	return b.take(0, CodeAna).send(0, CodeAna)
}

// order completes both parallel branches.
func (b *bpmSeeder) order() *bpmSeeder {
	return b.send(1, store.AdminCode).take(2, codeMarcia).send(2, codeMarcia)
}

// ActiveUsers includes André, who was still in the company.
func (b *bpmSeeder) ActiveUsers() []string { return append(b.bpmHost.ActiveUsers(), codeAndre) }

func (*bpmSeeder) IsActive(string) bool { return true }

func (*bpmSeeder) Form(int) *script.Form { return nil }

func (b *bpmSeeder) Scripts(script.Request, []script.Source) workflow.Scripts { return b }

func (b *bpmSeeder) Call(event string, _ ...any) (any, error) {
	if event == "servicetask12" && b.card["centro_custo"] == blockedCostCentre {
		return nil, errors.New(blockedCostCentreMessage)
	}
	return nil, nil
}

func (b *bpmSeeder) Holds(condition script.Source) (bool, error) {
	return condition.Code != largePurchase || b.card["valor"] == "86.000,00", nil
}
