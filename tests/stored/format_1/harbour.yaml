openapi: 3.0.3
info: {title: Harbour}
servers: [{url: https://api.harbour.example/v1}]
paths:
  /tides:
    get:
      operationId: getTides
      parameters: [{name: port, in: query, required: true}]
