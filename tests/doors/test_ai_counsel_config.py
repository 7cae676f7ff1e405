"""A config with every key that AI Counsel's has."""

import sys

from support.doors import deliberate

CONFIG = """
version: "2"
cli_tools:
  script:
    command: {python}
    args: ["-c", "import sys; print(sys.argv[1])", 'VOTE: {{{{"option": "{{reasoning_effort}}"}}}}']
    timeout: 45
    default_reasoning_effort: low
adapters:
  lmstudio: {{type: http, base_url: "{root}", timeout: 45, max_retries: 1}}
  nebius: {{type: http, base_url: "{root}/v1", api_key: "${{UNSET_KEY}}", timeout: 45}}
  openai:
    {{type: openai, base_url: "{root}/v1", api_key: dummy, responses_api_prefixes: [deep],
     max_output_tokens: 900, max_completion_tokens: 900}}
defaults: {{mode: quick, rounds: 2, max_rounds: 4, timeout_per_round: 90}}
model_registry:
  openai:
    - {{id: wide, label: Wide, tier: fast, default: true, enabled: true, note: The usual one}}
    - {{id: wide, label: Wide again, tier: fast, enabled: true}}
storage: {{transcripts_dir: pages, format: markdown, auto_export: true}}
mcp: {{max_rounds_in_response: 2}}
deliberation:
  convergence_detection:
    {{enabled: true, semantic_similarity_threshold: 0.9, divergence_threshold: 0.3,
     min_rounds_before_check: 1, consecutive_stable_rounds: 2, stance_stability_threshold: 0.7,
     response_length_drop_threshold: 0.5}}
  early_stopping: {{enabled: true, threshold: 0.7, respect_min_rounds: true}}
  convergence_threshold: 0.7
  enable_convergence_detection: true
  tool_context_max_rounds: 1
  tool_output_max_chars: 500
  file_tree: {{enabled: true, max_depth: 1, max_files: 20}}
  tool_security: {{exclude_patterns: [dist/], max_file_size_bytes: 4096}}
  vote_retry: {{enabled: true, max_retries: 1, min_response_length: 50}}
decision_graph:
  {{enabled: true, db_path: graph.db, similarity_threshold: 0.5, context_token_budget: 800,
   tier_boundaries: {{strong: 0.8, moderate: 0.5}}, query_window: 10, query_cache_size: 10,
   embedding_cache_size: 10, query_ttl: 10, adaptive_k_small_threshold: 10,
   adaptive_k_medium_threshold: 20, adaptive_k_small: 3, adaptive_k_medium: 2, adaptive_k_large: 1,
   noise_floor: 0.3, max_context_decisions: 2, compute_similarities: true}}
"""


async def test_it_loads_and_its_adapters_answer(panel):
    panel.script(wide="low", local="low")
    config = panel.folder / "config.yaml"
    config.write_text(CONFIG.format(python=sys.executable, root=panel.url.removesuffix("/v1")))
    who = [
        {"cli": "script", "model": "any"},
        {"cli": "openai"},
        {"cli": "lmstudio", "model": "local"},
    ]
    result = await deliberate(config, participants=who, working_directory=str(panel.folder))
    assert (result.mode, result.voting_result.final_tally) == ("quick", {"low": 3})
    assert (panel.folder / "graph.db").exists() and any((panel.folder / "pages").iterdir())
