#include "runtime/connectors/objects/sign_in.h"

#include "runtime/connectors/connections/approvals.h"
#include "runtime/connectors/connections/credentials.h"
#include "runtime/connectors/connections/encryption.h"

#include <QRegularExpression>
#include <QUrl>

#include <mutex>

namespace millrace::objects {
namespace {

using Method = Credential::Method;

std::mutex approving;
QString approvingWorkspace;

/// Whoever gets a token may use it, so it goes only to the service's own hosts, to this machine, or to the endpoint
/// that the variables name.
bool mayGetTokens(const ObjectLocation& location, const QString& namedEndpoint) {
    // Other names under amazonaws.com are its customers' servers.
    static const QRegularExpression amazon(
        R"(\As3(-fips)?(\.dualstack)?([.-][a-z]{2}(-[a-z]+)+-\d)?\.amazonaws\.com(\.cn)?\z)");
    static const QRegularExpression microsoft(
        R"(\.(core\.(windows\.net|usgovcloudapi\.net|chinacloudapi\.cn)|fabric\.microsoft\.com)\z)");
    const QString host = QUrl(location.endpoint).host();
    const bool isOwn = location.service == ObjectLocation::Service::S3
                           ? location.endpoint.isEmpty() || host.contains(amazon)
                           : host.contains(microsoft);
    return isOwn || connections::isLoopback(host) || host == QUrl(namedEndpoint).host();
}

/// A secret key only signs, so it serves any endpoint. A session token is sent.
SignIn fromAwsVariables(const ObjectLocation& location) {
    const QString keyId = qEnvironmentVariable("AWS_ACCESS_KEY_ID").trimmed();
    if (keyId.isEmpty()) {
        return {};
    }
    const QString token = qEnvironmentVariable("AWS_SESSION_TOKEN").trimmed();
    if (!token.isEmpty() && !mayGetTokens(location, ObjectLocation::of("s3://" + location.container).endpoint)) {
        throw Failure("AWS_SESSION_TOKEN is not sent to " + QUrl(location.endpoint).host() +
                      ", which is not Amazon S3. If the token is that server's, set AWS_ENDPOINT_URL to " +
                      location.endpoint + ". Otherwise, sign in to it under Data sources.")
            .withMissingAccess({MissingAccess::Kind::Credential, location.source().name});
    }
    return {{Method::Password, keyId, qEnvironmentVariable("AWS_SECRET_ACCESS_KEY").trimmed()}, token};
}

Credential fromAzureVariables(const ObjectLocation& location) {
    const AzureVariables variables = AzureVariables::read();
    const bool isTheirs = variables.account.isEmpty() || variables.account == location.account;
    if (!mayGetTokens(location, variables.endpoint)) {
        return {};
    }
    if (isTheirs && !variables.key.isEmpty()) {
        return {.method = Method::AccountKey, .secret = variables.key};
    }
    if (isTheirs && !variables.sas.isEmpty()) {
        return {.method = Method::Sas, .secret = variables.sas};
    }
    if (!variables.token.isEmpty()) {
        return {.method = Method::Token, .secret = variables.token};
    }
    const QString secret = qEnvironmentVariable("AZURE_CLIENT_SECRET");
    return secret.isEmpty()
               ? Credential()
               : Credential{.method = Method::ClientSecret,
                            .secret = secret,
                            .app = {qEnvironmentVariable("AZURE_CLIENT_ID"), qEnvironmentVariable("AZURE_TENANT_ID")}};
}

} // namespace

SignIn SignIn::to(const ObjectLocation& location) {
    const DataSource source = location.source();
    if (const Credential own = connections::credentialFor(source); own.method != Method::Anonymous) {
        return {own};
    }
    return location.service == ObjectLocation::Service::S3 ? fromAwsVariables(location)
                                                           : SignIn{fromAzureVariables(location)};
}

void requireApprovalsOf(const QString& workspace) {
    const std::scoped_lock lock(approving);
    approvingWorkspace = workspace;
}

bool mayConnect(const DataSource& source) {
    const std::scoped_lock lock(approving);
    return approvingWorkspace.isEmpty() || connections::isApprovedIn(approvingWorkspace, source);
}

} // namespace millrace::objects
