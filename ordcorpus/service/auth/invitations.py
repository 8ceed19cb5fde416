"""What an administrator may do about people, within the corpora that they administer."""

from ordcorpus.errors import UsageError
from ordcorpus.service.auth.access import RequestContext, service_of
from ordcorpus.service.auth.users import AccountUsers, Role, new_secret, user_name
from ordcorpus.service.changes import logged
from ordcorpus.store.accounts import Account


def group_of(request_context: RequestContext) -> AccountUsers:
    if not isinstance(users := service_of(request_context.request).users, AccountUsers):
        raise UsageError("this service has one user and no accounts")
    return users


def members(request_context: RequestContext) -> list[Account]:
    accounts = group_of(request_context).accounts()
    return [account for account in accounts if request_context.name in account.roles]


def set_role(request_context: RequestContext, user: str, role: str) -> None:
    if (account := _account(request_context, user)) is None:
        raise UsageError(f'there is no user "{user}"')
    # Whoever made or holds that link would come into this corpus with it.
    if request_context.name not in account.roles and group_of(request_context).is_invited(user):
        raise UsageError(f"{user} has a link to set a password; give the role once that is used")
    given = None if role == "none" else Role.named(role)
    with logged(request_context, "role", account=user_name(user), role=role.lower()):
        group_of(request_context).set_role(user, request_context.name, given)


def invite(request_context: RequestContext, user: str, role: str) -> str:
    """The secret with which a new user sets a password."""
    Role.named(role)
    if _account(request_context, user):
        raise UsageError(
            f'the name "{user}" is taken. If that is who you mean, press “Add a known user”; '
            "else choose another name"
        )
    group_of(request_context).add(user, new_secret())
    set_role(request_context, user, role)
    return new_invitation(request_context, user)


def new_invitation(request_context: RequestContext, user: str) -> str:
    """For one who has lost a password or a link."""
    account = _account(request_context, user)
    if account is None or not may_invite_again(request_context, account):
        raise UsageError(
            f"only an administrator of all the corpora of {user} can make a link for that user"
        )
    with logged(request_context, "invite", account=account.name):
        return group_of(request_context).new_invitation(account.name)


def may_invite_again(request_context: RequestContext, account: Account) -> bool:
    """Whoever holds the link can become that user, so it must open nothing new to its maker."""
    maker = request_context.user
    is_within_reach = all(maker.may(Role.ADMINISTER, corpus) for corpus in account.roles)
    return is_within_reach and request_context.name in account.roles and account.name != maker.name


def _account(request_context: RequestContext, user: str) -> Account | None:
    if user_name(user) == request_context.user.name:
        raise UsageError("you cannot change your own role")
    accounts = group_of(request_context).accounts()
    return next((account for account in accounts if account.name == user_name(user)), None)
