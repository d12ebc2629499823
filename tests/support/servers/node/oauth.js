// Serves oauth2-mock-server on loopback, as strict as Microsoft Entra: a refresh token works once, a client's secret is
// checked, and the client "brief" gets tokens that last two seconds. Its argument is the port.
const { OAuth2Server } = require("oauth2-mock-server");

async function main(port) {
  const server = new OAuth2Server();
  const unused = new Set();
  let serial = 0;
  await server.issuer.keys.generate("RS256");
  server.service.on("beforeTokenSigning", (token, { body }) => {
    token.payload.jti = `${body.grant_type} ${++serial}`;
  });
  server.service.on("beforeResponse", (response, { body }) => {
    const refuse = (error) => Object.assign(response, { statusCode: 400, body: { error } });
    if (body.grant_type === "refresh_token" && !unused.delete(body.refresh_token)) {
      return refuse("invalid_grant");
    }
    if (body.grant_type === "authorization_code" && !body.code_verifier) {
      return refuse("invalid_request");
    }
    if (body.grant_type === "client_credentials" && body.client_secret !== "s3 &cret" && !body.client_assertion) {
      return refuse("invalid_client");
    }
    unused.add(response.body.refresh_token);
    response.body.expires_in = body.client_id === "brief" ? 2 : 3600;
  });
  await server.start(port, "127.0.0.1");
  console.log("listening");
}

main(Number(process.argv[2]));
