tag: 1
limit: 1
note: unrelated-value
