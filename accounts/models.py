from typing import Any

from django.apps import apps
from django.contrib.auth.base_user import AbstractBaseUser, BaseUserManager
from django.db import models


class UserManager(BaseUserManager["User"]):
    def create_user(self, email: str, password: str | None = None, **fields: Any) -> "User":
        """Make an account whose address counts as verified. Sign-up doesn't come through here."""
        user = self.model(email=email.lower(), **fields)
        user.set_password(password)
        user.save()
        apps.get_model("account.EmailAddress").objects.create(
            user=user, email=user.email, primary=True, verified=True
        )
        return user


class User(AbstractBaseUser):
    email = models.EmailField(unique=True)
    name = models.CharField(max_length=100, blank=True)
    is_active = models.BooleanField(default=True)
    is_operator = models.BooleanField(default=False, help_text="Decides who may create a challenge.")
    may_create_challenges = models.BooleanField(default=False)
    date_joined = models.DateTimeField(auto_now_add=True)

    objects = UserManager()

    USERNAME_FIELD = "email"

    def __str__(self) -> str:
        return self.name or self.email
