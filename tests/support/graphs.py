"""Small exported graphs."""


def graph_of(*nodes):
    """Each node is a variable or an operator, the places of its inputs, and its arguments."""
    entries = [
        {
            "op": name if sources else "null",
            "name": f"node{place}" if sources else name,
            "attrs": arguments,
            "inputs": [[source, 0, 0] for source in sources],
        }
        for place, (name, sources, arguments) in enumerate(nodes)
    ]
    variables = [place for place, entry in enumerate(entries) if entry["op"] == "null"]
    document = {"nodes": entries, "arg_nodes": variables, "heads": [[len(nodes) - 1, 0, 0]]}
    return document | {"attrs": {"mxnet_version": ["int", 10901]}}


def word_classifier(key="attrs", last="SoftmaxOutput"):
    """`key` is where a node's arguments lie. With "param" it has the form of 2016."""

    def node(op, name, sources=(), **arguments):
        old = {"backward_source_id": -1} if key == "param" else {}
        inputs = [[source, 0] for source in sources]
        return {"op": op, "name": name, key: arguments, "inputs": inputs, **old}

    nodes = [
        node("null", "data"),
        node("null", "embed_weight"),
        node("Embedding", "embed", (0, 1), input_dim="50", output_dim="8"),
        node("null", "fc_weight"),
        node("null", "fc_bias"),
        node("FullyConnected", "fc", (2, 3, 4), num_hidden="16"),
        # Graphs from before 0.9 don't list a normalisation's running statistics.
        *[node("null", f"norm_{name}") for name in ("gamma", "beta")],
        node("BatchNorm", "norm", (5, 6, 7)),
        node("null", "softmax_label"),
        node(last, "softmax", (8, 9)),
    ]
    return {"nodes": nodes, "arg_nodes": [0, 1, 3, 4, 6, 7, 9], "heads": [[10, 0]]}
