"""API tokens. Only a hash is stored, so a token can be shown just once."""

from django.core.exceptions import ValidationError
from django.db import transaction
from django.db.models import QuerySet

from .models import Token, User

MAX_TOKENS = 20


def tokens_of(user: User) -> QuerySet[Token]:
    return Token.objects.filter(user=user).order_by("created")


@transaction.atomic
def create_token(*, user: User, name: str) -> str:
    tokens = tokens_of(user.locked())
    # This also keeps a reload of the page that shows a token from making another.
    if tokens.filter(name=name).exists():
        raise ValidationError("You have a token with this name. Choose another name, or revoke that token.")
    if tokens.count() >= MAX_TOKENS:
        raise ValidationError(f"You have {MAX_TOKENS} tokens, which is the limit. Revoke one first.")
    _, secret = Token.objects.create(user, name=name)
    return str(secret)


def revoke_token(*, user: User, digest: str) -> bool:
    """Whether the person had that token."""
    if token := tokens_of(user).filter(digest=digest).first():
        token.delete()
    return token is not None
