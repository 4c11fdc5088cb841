"""A pretrained encoder's layers, with LoRA adapters."""

from collections.abc import Mapping

import torch
from torch import Tensor, nn
from torch.nn import functional

from segscore.scoring.loading.relative_positions import split_heads


class LoRALinear(nn.Module):
    """A frozen linear layer. With a `rank` above 0, it adds a trained low-rank product."""

    weight: Tensor

    def __init__(self, weight: Tensor, bias: Tensor, rank: int) -> None:
        super().__init__()
        self.register_buffer("weight", weight, persistent=False)
        self.bias = nn.Parameter(bias)
        self.rank = rank
        if rank:
            outputs, inputs = weight.shape
            self.down = nn.Parameter(torch.empty(rank, inputs).uniform_(-1, 1) / inputs**0.5)
            self.up = nn.Parameter(torch.zeros(outputs, rank))

    def forward(self, x: Tensor) -> Tensor:
        dtype = self.weight.dtype
        rows = x.flatten(0, 1).to(dtype)
        y = functional.linear(rows, self.weight, self.bias.to(dtype))
        if self.rank:
            y.addmm_(functional.linear(rows, self.down.to(dtype)), self.up.to(dtype).T)
        return y.view(*x.shape[:2], -1)

    def merge_weight(self) -> Tensor:
        return self.weight.float() + (self.up @ self.down if self.rank else 0)


def load_norm(base: Mapping[str, Tensor], name: str, epsilon: float) -> nn.LayerNorm:
    norm = nn.LayerNorm(len(base[f"{name}.bias"]), eps=epsilon)
    norm.load_state_dict({"weight": base[f"{name}.weight"], "bias": base[f"{name}.bias"]})
    return norm


class PositionTable(nn.Module):
    """Scores each pair of tokens by the first one's vector and their distance."""

    table: Tensor

    def __init__(self, rows: Tensor, head_count: int) -> None:
        super().__init__()
        self.register_buffer(
            "table", torch.from_numpy(split_heads(rows.numpy(), head_count)), False
        )

    def forward(self, vectors: Tensor) -> Tensor:
        """`vectors` are [segments, heads, tokens, channels]."""
        length, middle = vectors.shape[2], self.table.shape[2] // 2
        table = self.table[..., middle - length : middle + length].to(vectors.dtype)
        # Reading rows that are one column shorter shifts each by one against the row before.
        scores = (vectors @ table).flatten(2)[..., length - 1 : -1]
        return torch.unflatten(scores, 2, (length, -1))[..., :length]


class EncoderLayer(nn.Module):
    """A Transformer layer: matmuls in the frozen weights' dtype, residuals in float32."""

    def __init__(
        self, base: Mapping[str, Tensor], name: str, head_count: int, rank: int, epsilon: float
    ) -> None:
        super().__init__()
        width, channels = base[f"{name}.out.weight"].shape
        self.heads = head_count * channels // width
        self.qkv, self.out, self.expand, self.contract = (
            LoRALinear(base[f"{name}.{part}.weight"], base[f"{name}.{part}.bias"], rank)
            for part in ("qkv", "out", "expand", "contract")
        )
        self.attention_norm = load_norm(base, f"{name}.attention_norm", epsilon)
        self.output_norm = load_norm(base, f"{name}.output_norm", epsilon)
        self.position_tables = nn.ModuleList(
            PositionTable(base[key], head_count)
            for key in (f"{name}.position_keys", f"{name}.position_queries")
            if key in base
        )
        self.requires_grad_(rank > 0)

    def forward(self, x: Tensor, bias: Tensor) -> Tensor:
        query, key, value = self.qkv(x).unflatten(-1, (3, self.heads, -1)).permute(2, 0, 3, 1, 4)
        mask = bias[:, : self.heads].to(query.dtype)
        if self.position_tables:
            keys, queries = self.position_tables
            mask = mask + keys(query) + queries(key).transpose(2, 3)
        context = functional.scaled_dot_product_attention(query, key, value, mask)
        x = self.attention_norm(x + self.out(context.transpose(1, 2).flatten(2)))
        output: Tensor = self.output_norm(x + self.contract(functional.gelu(self.expand(x))))
        return output
