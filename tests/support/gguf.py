"""A real llama.cpp model that is small enough to write on the spot."""

import gguf
import numpy as np

WIDTH = 64
TEMPLATE = "{% for m in messages %}{{ m['role'] }}: {{ m['content'] }}\n{% endfor %}assistant:"


def tiny_model(path, says=None):
    """Write the model to `path`, and return the path.

    It answers `aaaa...` until its output cap or, given `says`, that text and then stops.
    """
    words = ["<unk>", "<s>", "</s>", *(f"<0x{byte:02X}>" for byte in range(256)), says or "a"]
    kind = gguf.TokenType
    kinds = [kind.UNKNOWN, kind.CONTROL, kind.CONTROL, *[kind.BYTE] * 256, kind.NORMAL]
    end, answer = 2, len(words) - 1

    # The block adds nothing, so each token depends only on the one before it.
    embedding = np.zeros((len(words), WIDTH), np.float32)
    output = np.zeros_like(embedding)
    embedding[:answer, 0] = embedding[answer, 1] = 1
    output[answer, 0] = output[end if says else answer, 1] = 10

    writer = gguf.GGUFWriter(path, "llama")
    writer.add_context_length(32768)
    writer.add_embedding_length(WIDTH)
    writer.add_feed_forward_length(WIDTH)
    writer.add_block_count(1)
    writer.add_head_count(1)
    writer.add_layer_norm_rms_eps(1e-5)
    writer.add_tokenizer_model("llama")
    writer.add_token_list([word.replace(" ", "\u2581") for word in words])
    writer.add_token_scores([0.0] * len(words))
    writer.add_token_types(kinds)
    writer.add_chat_template(TEMPLATE)

    writer.add_tensor("token_embd.weight", embedding)
    writer.add_tensor("output.weight", output)
    for name in ("output_norm", "blk.0.attn_norm", "blk.0.ffn_norm"):
        writer.add_tensor(f"{name}.weight", np.ones(WIDTH, np.float32))
    for name in ("attn_q", "attn_k", "attn_v", "attn_output", "ffn_gate", "ffn_up", "ffn_down"):
        writer.add_tensor(f"blk.0.{name}.weight", np.zeros((WIDTH, WIDTH), np.float32))

    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()
    return path
