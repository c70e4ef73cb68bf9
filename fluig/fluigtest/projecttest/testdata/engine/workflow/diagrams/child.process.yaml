id: child
name: Child
form: ds_order
steps:
  ask: {start: Ask, number: 1, next: check}
  check: {task: Check, number: 2, assign: {user: ana}, next: done}
  done: {end: Done, number: 3}
