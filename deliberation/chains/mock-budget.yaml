description: Every stage, offline on mock seats. Its made-up prices come to about $2, to try the cap.
questions: {wait: false}
proposals: {parts: 1}
debate: true
max_rounds: 2
handoff: true
seats:
  # Output sets the price, so that the length of the task hardly moves it.
  builder: &first {provider: mock-a@mock, lab: mock-a, max_tokens: 120, price: {input: 1, output: 2700}}
  critics:
    - *first
    - {<<: *first, provider: mock-b@mock, lab: mock-b}
    - {<<: *first, provider: mock-c@mock, lab: mock-c}
