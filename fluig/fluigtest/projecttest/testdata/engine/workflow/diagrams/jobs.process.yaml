id: jobs
name: Jobs
form: ds_order
steps:
  ask: {start: Ask, number: 1, next: [send, now, wait, paid, hurry]}
  send: {service: Send, number: 2, attempts: 3, retryEvery: 5, onError: repair, next: tell}
  repair: {task: Repair, number: 3, assign: {role: support}, next: send}
  tell: {mail: Tell, number: 4, toType: 2, to: owner, subject: Sent, body: It is on its way., next: done}
  now: {service: Now, number: 5, next: done}
  wait: {timer: Two hours, number: 6, every: 2, unit: hour, next: done}
  paid: {condition: Paid, number: 7, every: 10, unit: minute, next: done}
  hurry: {task: Hurry, number: 8, assign: {user: ana}, deadline: 10h, next: [done, {to: late, automatic: true}]}
  late: {end: Late, number: 9}
  done: {end: Done, number: 10}
scripts:
  servicetask2: |
    function servicetask2(attempt, message) {
    	hAPI.setCardValue("trace", "attempt " + attempt + " after " + message);
    	var answer = fluigAPI.getAuthorizeClientService().invoke(JSON.stringify({serviceCode: "ERP", endpoint: "/orders", method: "post"}));
    	if (answer.getHttpStatusResult() != 200) throw "The ERP is down.";
    }
  servicetask5: |
    function servicetask5() {
    	var service = ServiceManager.getService("Stock").instantiate("com.example.StockService").getStockPort();
    	if (service.reserve(hAPI.getCardValue("item")).getStatus() == "none") throw "Out of stock.";
    }
  intermediateconditional7: |
    function intermediateconditional7() { return DatasetFactory.getDataset("ds_payments", null, null, null).rowsCount > 0; }
