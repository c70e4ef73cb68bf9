# Uses every kind of step and list that a diagram can hold.
id: orders
name: Pedidos & devoluções
form: 120
category: Compras
manager: {anyOf: [{role: buyers}, {user: '007'}]}
deadline: 40h
comments: {notifyManager: true}
mobile: true
descriptors: [{field: total, label: Total}]
properties: [{name: limit, description: Limit, value: 5000}]
attachmentAccess: [{who: {executor: ask}, access: PRME}, {who: {mechanism: Todos os Usuários}, access: R}]
lanes:
  staff: Staff
  buying: {name: Buying, color: 82B0B7}
steps:
  ask:
    start: Ask <now>
    number: 4
    lane: staff
    assign: {group: staff}
    attachments: [{count: atLeast, amount: 1, message: Attach the quote}]
    next: approve
  # Two of the three must agree.
  approve:
    task: Approve
    type: user
    number: 5
    lane: buying
    instruction: |-
      Read the quote.
      Then decide.
    assign: {poolGroup: buying}
    joint: true
    agreement: 66
    deadline: 1h30m
    notify: {assignee: {after: 30s}, manager: {late: true, every: 2h}}
    app: [{field: title, value: Order}, {field: approve, value: 6}]
    next: [{to: decide, action: Send, canReturn: true, returnAction: Back}, {to: late, automatic: true, message: {title: Late}}]
  late: {end: Expired, type: cancel, number: 16}
  decide:
    gateway: Approved?
    number: 6
    when:
      - {rules: [{field: answer, value: 'yes'}, {field: total, is: notEmpty}], next: split, name: 'Yes'}
      - {if: 'a < b && c > "d"', next: again, assign: {field: owner}, name: Fix}
      - {next: refused}
  again: {goto: Again, number: 7, next: back}
  back: {label: Again, number: 8, next: approve}
  refused: {end: Refused, type: terminate, number: 9, notify: {requester: {arrival: true}}}
  split: {fork: Both, number: 10, next: [order, tell]}
  order: {service: Order, number: 11, attempts: 3, retryEvery: 5, onError: repair, next: wait}
  repair: {task: Repair, number: 17, assign: {mechanism: mc_support}, next: order}
  wait: {timer: A day, number: 12, unit: day, next: meet}
  tell: {mail: Tell, number: 13, lane: staff, toType: 2, to: email, subject: Ordered, body: It is on its way., next: paid}
  paid: {condition: Paid, number: 18, next: meet}
  meet: {join: Both done, number: 14, next: receive}
  receive: {subprocess: Receive, number: 19, process: receiving, cancelTogether: true, fields: [{parent: total, child: amount}], next: done}
  done: {end: Done, number: 15}
notes:
  rule: {text: Above the limit a director joins, about: approve}
scripts:
  servicetask11: |
    function servicetask11(attempt, message) {
    	log.info("order");
    }
