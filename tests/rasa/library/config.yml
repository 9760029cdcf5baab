recipe: default.v1
language: en
additional_languages: [de-DE]
pipeline:
  - name: CompactLLMCommandGenerator
    user_input: {max_characters: 300}
policies:
  - name: FlowPolicy
  - name: EnterpriseSearchPolicy
    vector_store: {type: faiss, source: ./docs}
