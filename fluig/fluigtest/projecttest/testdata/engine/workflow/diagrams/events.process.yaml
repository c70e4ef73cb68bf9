id: events
name: Events
form: ds_order
steps:
  ask: {start: Ask, number: 1, next: {to: review, canReturn: true}}
  review: {task: Review, number: 2, assign: {poolGroup: buyers}, next: decide}
  decide:
    gateway: Approved?
    number: 3
    when:
      - {rules: [{field: answer, value: 'yes'}], next: done}
      - {if: 'hAPI.getCardValue("answer") == "no"', next: refused}
  done: {end: Done, number: 4}
  refused: {end: Refused, number: 5, type: cancel}
scripts:
  beforeStateEntry: 'function beforeStateEntry() { seen("beforeStateEntry"); }'
  afterStateEntry: 'function afterStateEntry() { seen("afterStateEntry"); }'
  beforeTaskCreate: 'function beforeTaskCreate() { seen("beforeTaskCreate"); }'
  afterTaskCreate: 'function afterTaskCreate() { seen("afterTaskCreate"); }'
  afterTaskSave: 'function afterTaskSave() { seen("afterTaskSave"); }'
  beforeTaskComplete: 'function beforeTaskComplete() { seen("beforeTaskComplete"); }'
  afterTaskComplete: 'function afterTaskComplete() { seen("afterTaskComplete"); }'
  beforeStateLeave: 'function beforeStateLeave() { seen("beforeStateLeave"); }'
  afterStateLeave: 'function afterStateLeave() { seen("afterStateLeave"); }'
  afterProcessCreate: 'function afterProcessCreate() { seen("afterProcessCreate"); }'
  afterProcessFinish: 'function afterProcessFinish() { seen("afterProcessFinish"); }'
  beforeCancelProcess: 'function beforeCancelProcess() { seen("beforeCancelProcess"); }'
  afterCancelProcess: 'function afterCancelProcess() { seen("afterCancelProcess"); }'
  beforeSendData: 'function beforeSendData() { seen("beforeSendData"); }'
  onNotify: 'function onNotify() { seen("onNotify"); }'
  validateAvailableStates: 'function validateAvailableStates() { seen("validateAvailableStates"); }'
