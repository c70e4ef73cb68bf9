id: people
name: People
form: ds_order
steps:
  ask: {start: Ask, number: 1, next: [board, split, custom, both, quote, receive, choose]}
  board: {task: Board, number: 2, assign: {group: board}, joint: true, agreement: 60, next: [done, refused]}
  split: {fork: Both, number: 3, next: [left, right]}
  left: {task: Left, number: 4, assign: {field: owner}, next: meet}
  right: {task: Right, number: 5, assign: {executor: ask}, next: meet}
  meet: {join: Meet, number: 6, next: done}
  custom: {task: Custom, number: 7, assign: {mechanism: mec_owner}, next: again}
  again: {goto: Again, number: 8, next: back}
  back: {label: Again, number: 9, next: both}
  both: {task: Both, number: 10, assign: {allOf: [{group: board}, {role: signer}]}, next: done}
  quote: {task: Quote, number: 11, assign: {user: ana}, attachments: [{count: atLeast, amount: 2, message: Attach two quotes}], next: done}
  receive: {subprocess: Receive, number: 12, process: child, cancelTogether: true, transferAttachments: true, fields: [{parent: total, child: item, copy: both}], next: done}
  choose:
    gateway: Which?
    type: inclusive
    number: 13
    when:
      - {if: 'hAPI.getCardValue("total") > 10', next: left, assign: {user: carla}}
      - {if: 'hAPI.getCardValue("total") > 100', next: right}
  done: {end: Done, number: 14}
  refused: {end: Refused, number: 15}
