"""PSJNet's equations read literally: one history, one event and one role at a time."""

import torch
from torch import sigmoid, tanh


def gru_step(gru, x, h):
    """Eq. 2, with the reset gate where `nn.GRU` has it."""
    reset_x, update_x, new_x = (gru.weight_ih_l0 @ x + gru.bias_ih_l0).chunk(3)
    reset_h, update_h, new_h = (gru.weight_hh_l0 @ h + gru.bias_hh_l0).chunk(3)
    keep = sigmoid(update_x + update_h)
    return keep * h + (1 - keep) * tanh(new_x + sigmoid(reset_x + reset_h) * new_h)


def gate(unit, h_a, h_b, previous, role):
    return sigmoid(  # Eq. 4
        unit.gate_source.weight @ h_a
        + unit.gate_target.weight @ h_b
        + unit.gate_state.weight @ previous
        + unit.gate_role.weight @ role
        + unit.gate_source.bias
    )


def candidate(unit, h_a, previous, role):
    return tanh(  # Eq. 5
        unit.candidate_source.weight @ h_a
        + unit.candidate_state.weight @ previous
        + unit.candidate_role.weight @ role
        + unit.candidate_source.bias
    )


def split_by_join(unit, pairs, zero):
    previous, outputs = zero, []
    for h_a, h_b in pairs:
        per_role = []
        for role in unit.roles:
            f = gate(unit, h_a, h_b, previous, role)
            per_role.append(f * candidate(unit, h_a, previous, role) + (1 - f) * previous)  # Eq. 3
        previous = sum(per_role) / len(per_role)  # Eq. 6
        outputs.append(previous)
    return [outputs]


def split(unit, pairs, zero):
    previous = [zero for _ in unit.roles]
    outputs = [[] for _ in unit.roles]
    for h_a, h_b in pairs:
        gates = [
            gate(unit, h_a, h_b, h, role) for h, role in zip(previous, unit.roles, strict=True)
        ]
        none = sigmoid(  # Eq. 9
            unit.none_source.weight @ h_a
            + unit.none_target.weight @ h_b
            + unit.none_state.weight @ (sum(previous) / len(previous))
            + unit.none_source.bias
        )
        total = none + sum(gates)  # Eq. 10
        for k, role in enumerate(unit.roles):
            new = candidate(unit, h_a, previous[k], role)
            previous[k] = gates[k] / total * new + none / total * previous[k]  # Eq. 8
            outputs[k].append(previous[k])
    return outputs


def attend(similarity, vectors, own):
    w = similarity.weight[0]
    best = [max(w @ torch.cat([a, b, a * b]) for b in own) for a in vectors]  # Eq. 12 and 13
    return sum(s * a for s, a in zip(torch.stack(best).softmax(0), vectors, strict=True))  # Eq. 14


def cross_domain(transfer, config, pairs, own, zero):
    if not pairs:
        return zero
    if not config.split:
        streams = [[h_a for h_a, _ in pairs]]
    else:
        streams = (split_by_join if config.variant == 1 else split)(transfer.split, pairs, zero)
    transferred = []
    for stream in streams:
        states = [zero]
        for h in stream:
            states.append(gru_step(transfer.gru, h, states[-1]))  # Eq. 7 and 11
        transferred.append(states[1:])
    if config.variant == 1 or not config.join:
        return sum(states[-1] for states in transferred)
    per_role = [attend(transfer.join.over_events, states, own or [zero]) for states in transferred]
    return attend(transfer.join.over_roles, per_role, own or [zero])


def logits(model, events, target):
    """Eq. 15 before its softmax, for a history of (domain, item) pairs."""
    zero = torch.zeros(model.config.hidden_size, dtype=torch.float64)
    state = [zero for _ in model.encoders]
    pairs, own = [], []
    for domain, item in events:
        encoder = model.encoders[domain]
        state[domain] = gru_step(encoder.gru, encoder.embedding.weight[item], state[domain])
        if domain == target:
            own.append(state[domain])
        else:
            pairs.append((state[domain], state[target]))
    hybrid = [state[target]]
    if model.config.cross_domain:
        hybrid.append(cross_domain(model.transfers[target], model.config, pairs, own, zero))
    return model.outputs[target].weight @ torch.cat(hybrid) + model.outputs[target].bias


def loss(model, sequences):
    """Eq. 16 and 17, with every prefix computed from scratch."""
    total = 0
    for events in sequences:
        for place, (domain, item) in enumerate(events):
            if model.config.targets == "all" or all(d != domain for d, _ in events[place + 1 :]):
                total = total - logits(model, events[:place], domain).log_softmax(0)[item]
    return total / len(sequences)
