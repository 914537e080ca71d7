"""What tokens cost, where an admin has said so."""

from pydantic import BaseModel


class Prices(BaseModel, frozen=True):
    """For a million tokens."""

    input: float = 0
    output: float = 0
    currency: str = "$"

    def of(self, prompt_tokens: int, completion_tokens: int) -> str:
        """Such as "$0.012" or "1.50 EUR". Empty where there is nothing to pay."""
        amount = (prompt_tokens * self.input + completion_tokens * self.output) / 1e6
        if not amount:
            return ""
        figure = f"{amount:,.2f}" if amount >= 0.1 else f"{max(amount, 0.001):.3f}"
        money = f"{figure} {self.currency}" if self.currency.isalpha() else f"{self.currency}{figure}"
        return money if amount >= 0.001 else f"under {money}"


FREE = Prices()
