action_endpoint:
  url: ${LIBRARY_ACTIONS}
nlg:
  type: rephrase
model_groups:
  - id: main
    models: [{provider: openai, api_key: "${NEVER_SET}"}]
