BEGIN TRANSACTION;
CREATE TABLE accepted (
	account_id INTEGER NOT NULL, 
	tool_id INTEGER NOT NULL, 
	version INTEGER NOT NULL, 
	PRIMARY KEY (account_id, tool_id), 
	FOREIGN KEY(tool_id, version) REFERENCES versions (tool_id, version) ON DELETE CASCADE, 
	FOREIGN KEY(account_id) REFERENCES accounts (id) ON DELETE CASCADE
);
INSERT INTO "accepted" VALUES(2,680454612,1);
CREATE TABLE accounts (
	id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, 
	name TEXT NOT NULL, 
	revision BIGINT NOT NULL, 
	UNIQUE (name)
);
INSERT INTO "accounts" VALUES(1,'heron',3);
INSERT INTO "accounts" VALUES(2,'otter',2);
CREATE TABLE alembic_version (
	version_num VARCHAR(32) NOT NULL, 
	CONSTRAINT alembic_version_pkc PRIMARY KEY (version_num)
);
INSERT INTO "alembic_version" VALUES('1');
CREATE TABLE keys (
	digest TEXT NOT NULL, 
	account_id INTEGER NOT NULL, 
	call_only BOOLEAN NOT NULL, 
	parent TEXT, 
	salt TEXT, 
	created DOUBLE NOT NULL, 
	PRIMARY KEY (digest), 
	FOREIGN KEY(account_id) REFERENCES accounts (id) ON DELETE CASCADE, 
	FOREIGN KEY(parent) REFERENCES keys (digest) ON DELETE CASCADE
);
INSERT INTO "keys" VALUES('b422b7c67b89de590ffe721511bb9fd8805c5079f81b1804c69643e89d0b20de',1,0,NULL,NULL,1.79878302560813403132e+09);
INSERT INTO "keys" VALUES('4edf73583cbe38a30e8364abe76b94a5b3edf625806a08db3f9772fafbf02e4c',2,0,NULL,NULL,1.79878302561830067632e+09);
INSERT INTO "keys" VALUES('f68d8dd73206e90ad2197842dce361b1a732d79a4c0df6d8f7b8c4f827e040c5',1,1,'b422b7c67b89de590ffe721511bb9fd8805c5079f81b1804c69643e89d0b20de','353532c34a3a1f23621e6b620759d41c',1.7987830261725234986e+09);
CREATE TABLE secrets (
	account_id INTEGER NOT NULL, 
	tool_id INTEGER NOT NULL, 
	name TEXT NOT NULL, 
	origins TEXT NOT NULL, 
	client TEXT, 
	sealed BLOB NOT NULL, 
	PRIMARY KEY (account_id, tool_id, name), 
	FOREIGN KEY(account_id) REFERENCES accounts (id) ON DELETE CASCADE, 
	FOREIGN KEY(tool_id) REFERENCES tools (id) ON DELETE CASCADE
);
INSERT INTO "secrets" VALUES(1,492196967,'LOGIN','["https://api.harbour.example"]','fc1b0df04cd226a0b78547e6681e006804fd832269083d21c353c37da036ea51',X'4F130FA1F60CFB3D88C7FB8DFC9A5332ED9824A080421760239A1949D5D6C69A7B493863F7E5E312CEA1F5622933A50BF9DB1D22039D2789AFFFEFF2E63A71767DA71B8AE87148D9E057BCDC883F7BBBCB10E253F570E00A349D1070ADF156BD4C095D9BB30B544B15D43FFFEE36073BF537966F49045B8BFEFC18B1B4033D12535BE642335C8EC912FE79A4BA11D30626B09ABE7A651B94EAAFEFD58BCF66F7450C5078F9D6A824C482765D5DE9F8A6AE4AB0F1382F11A7D92998387207D3F653B18E8303446C0295D20F8B74FD4FC673D5DF4281443B3690C75673E38D897905A229F96E0470CE194E21449AAD9F6B5251678D5EA9818B0AE651DAB53280DE2B1AEBFEB35D6A3FB72E2767');
INSERT INTO "secrets" VALUES(2,680454612,'KEY','["https://api.harbour.example"]',NULL,X'CC7E5B53D06070890C702044DB8EE7D1864EE499B25F7560139AE8B40361502924E4C3B4B774D7A36F7D7C282E4AE7019E4231817BC7D4E6B10899F500AD2F4426B815D60DC85F8C560A15D2555DC45202656F109D94E22A1BC76442AB023763540C90C6D4D90E6B76389DE7C44EB677C3BCE72876B5FC1AC5C4AC7A31E6EE');
CREATE TABLE settings (
	name TEXT NOT NULL, 
	value TEXT NOT NULL, 
	PRIMARY KEY (name)
);
INSERT INTO "settings" VALUES('encryption','a5f1ee93ab844d7b0f09466cb062a12746190d16e7096d7489fc9635ae1d8ccd');
CREATE TABLE tokens (
	client TEXT NOT NULL, 
	locked_until DOUBLE NOT NULL, 
	sealed BLOB, 
	PRIMARY KEY (client)
);
INSERT INTO "tokens" VALUES('fc1b0df04cd226a0b78547e6681e006804fd832269083d21c353c37da036ea51',0.0,X'100AC5A46DAF084A81DB116A5607E4B4129A72B3F58CCDFCF64E754209134EA0AAAF5F341FE8DCB28ABD392E64FDC0220B5EAEFB763BD8E18A16B657543FBBF3D06464CA84A65FAFB6D5B978E68A1E24C39359C058F62E38625A71338A11C39EC99A5F1319DC41C7F53FE5D0F74F');
CREATE TABLE tools (
	id INTEGER NOT NULL, 
	account_id INTEGER NOT NULL, 
	local_id TEXT NOT NULL, 
	public BOOLEAN NOT NULL, 
	latest INTEGER NOT NULL, 
	PRIMARY KEY (id), 
	FOREIGN KEY(account_id) REFERENCES accounts (id) ON DELETE CASCADE
);
INSERT INTO "tools" VALUES(492196967,1,'',0,1);
INSERT INTO "tools" VALUES(680454612,1,'',1,2);
CREATE TABLE versions (
	tool_id INTEGER NOT NULL, 
	version INTEGER NOT NULL, 
	name TEXT NOT NULL, 
	digest TEXT NOT NULL, 
	size INTEGER NOT NULL, 
	updated DOUBLE NOT NULL, 
	search TEXT NOT NULL, 
	card TEXT NOT NULL, 
	facts TEXT NOT NULL, 
	source TEXT NOT NULL, 
	PRIMARY KEY (tool_id, version), 
	FOREIGN KEY(tool_id) REFERENCES tools (id) ON DELETE CASCADE
);
INSERT INTO "versions" VALUES(680454612,1,'tides','1fa4f86a5ab613c0e93693c00e1554f25134a30567625eb0af3399106795916e',228,1.79878302607512760157e+09,'tides heron tides https://api.harbour.example/tides/{port} first port','{"title":"Tides","summary":"First","method":"GET","url":"https://api.harbour.example/tides/{port}","origins":["https://api.harbour.example"],"secrets":["KEY"]}','{"description":"First","inputs":[{"name":"port","kind":"string","about":"","required":true}],"outputs":[],"insecure":false,"read_only":true}','{"file":"{\"name\": \"Tides\", \"curl\": \"curl \\\"$BASE/tides/{port}\\\" -H \\\"X-Api-Key: $KEY\\\"\", \"description\": \"First\"}","values":{"BASE":"https://api.harbour.example"}}');
INSERT INTO "versions" VALUES(492196967,1,'log','23cc48b295055ee57c238119711fcf25d7712259496149854433fc8969a5a5e8',197,1.79878302608301901812e+09,'log heron log https://api.harbour.example/log ','{"title":"Log","summary":"","method":"GET","url":"https://api.harbour.example/log","origins":["https://api.harbour.example"],"secrets":["LOGIN"]}','{"description":"","inputs":[],"outputs":[],"insecure":false,"read_only":true}','{"file":"{\"name\": \"Log\", \"curl\": \"curl https://api.harbour.example/log -H \\\"Authorization: Bearer $LOGIN\\\"\"}","values":{}}');
INSERT INTO "versions" VALUES(680454612,2,'tides','420a9233d24147ca58130782380e99a9bc7c6047f73bade8a6c4e04e35526ac1',229,1.7987830261468844414e+09,'tides heron tides https://api.harbour.example/tides/{port} second port','{"title":"Tides","summary":"Second","method":"GET","url":"https://api.harbour.example/tides/{port}","origins":["https://api.harbour.example"],"secrets":["KEY"]}','{"description":"Second","inputs":[{"name":"port","kind":"string","about":"","required":true}],"outputs":[],"insecure":false,"read_only":true}','{"file":"{\"name\": \"Tides\", \"curl\": \"curl \\\"$BASE/tides/{port}\\\" -H \\\"X-Api-Key: $KEY\\\"\", \"description\": \"Second\"}","values":{"BASE":"https://api.harbour.example"}}');
CREATE INDEX ix_keys_account_id ON keys (account_id);
CREATE INDEX ix_keys_parent ON keys (parent);
CREATE INDEX ix_tools_public ON tools (public);
CREATE INDEX ix_tools_account_id ON tools (account_id);
CREATE INDEX ix_accepted_tool_id ON accepted (tool_id);
CREATE INDEX ix_secrets_client ON secrets (client);
CREATE INDEX ix_secrets_tool_id ON secrets (tool_id);
DELETE FROM "sqlite_sequence";
INSERT INTO "sqlite_sequence" VALUES('accounts',2);
COMMIT;
