SET statement_timeout = 0;
SET lock_timeout = 0;
SET idle_in_transaction_session_timeout = 0;
SET client_encoding = 'UTF8';
SET standard_conforming_strings = on;
SELECT pg_catalog.set_config('search_path', '', false);
SET check_function_bodies = false;
SET xmloption = content;
SET client_min_messages = warning;
SET row_security = off;
SET default_tablespace = '';
SET default_table_access_method = heap;
CREATE TABLE public.accepted (
    account_id integer NOT NULL,
    tool_id integer NOT NULL,
    version integer NOT NULL
);
CREATE TABLE public.accounts (
    id integer NOT NULL,
    name text NOT NULL,
    revision bigint NOT NULL
);
CREATE SEQUENCE public.accounts_id_seq
    AS integer
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.accounts_id_seq OWNED BY public.accounts.id;
CREATE TABLE public.alembic_version (
    version_num character varying(32) NOT NULL
);
CREATE TABLE public.keys (
    digest text NOT NULL,
    account_id integer NOT NULL,
    call_only boolean NOT NULL,
    parent text,
    salt text,
    created double precision NOT NULL
);
CREATE TABLE public.secrets (
    account_id integer NOT NULL,
    tool_id integer NOT NULL,
    name text NOT NULL,
    origins text NOT NULL,
    client text,
    sealed bytea NOT NULL
);
CREATE TABLE public.settings (
    name text NOT NULL,
    value text NOT NULL
);
CREATE TABLE public.tokens (
    client text NOT NULL,
    locked_until double precision NOT NULL,
    sealed bytea
);
CREATE TABLE public.tools (
    id integer NOT NULL,
    account_id integer NOT NULL,
    local_id text NOT NULL,
    public boolean NOT NULL,
    latest integer NOT NULL
);
CREATE TABLE public.versions (
    tool_id integer NOT NULL,
    version integer NOT NULL,
    name text NOT NULL,
    digest text NOT NULL,
    size integer NOT NULL,
    updated double precision NOT NULL,
    search text NOT NULL,
    card text NOT NULL,
    facts text NOT NULL,
    source text NOT NULL
);
ALTER TABLE ONLY public.accounts ALTER COLUMN id SET DEFAULT nextval('public.accounts_id_seq'::regclass);
INSERT INTO public.accepted VALUES (2, 248504273, 1);
INSERT INTO public.accounts VALUES (2, 'otter', 2);
INSERT INTO public.accounts VALUES (1, 'heron', 3);
INSERT INTO public.alembic_version VALUES ('1');
INSERT INTO public.keys VALUES ('72c19153e52e3859aa23da90b1dec59fbe5cae222487745c38afc6d994e0c08f', 1, false, NULL, NULL, 1798783027.746556);
INSERT INTO public.keys VALUES ('44f37b9e39010904387192a3141eb2d3c0af33bb4a86e24004d262d990b858eb', 2, false, NULL, NULL, 1798783027.7899883);
INSERT INTO public.keys VALUES ('6a2c8c9c30653d77dfb26af74e0b6f04b622bafb9366176c1a8a8601e34fe27e', 1, true, '72c19153e52e3859aa23da90b1dec59fbe5cae222487745c38afc6d994e0c08f', 'e70d26d26a3ff0656c52d84e2645a4a2', 1798783028.342076);
INSERT INTO public.secrets VALUES (1, 881396192, 'LOGIN', '["https://api.harbour.example"]', 'fc1b0df04cd226a0b78547e6681e006804fd832269083d21c353c37da036ea51', '\x855dd7727010fd1b6da96e5746e51da36012ba4fdd471dd36fb01e085e23af0a00079fb45238c0e257bead98f356d62a935403986f5e049884562d7a7805e19d0e34f0687cb2c722edc2631726faeee0105f67e2238ed23753353b0f6db548d5d67279dff20c450b940d91d32324fe77f415b8a8cc3af2dafd7d4c31e494e3e3acfd368cbd3abb35484354c9f5afee890bad495a8d95941c023bb485522132282cafe70ff3904f36231a2eb1636a7afe84fa76913988e36002fd4f300c58ddd3092ffd0a66f0111212babe42cd99cf3f4e8604fcb1e7ebfc560d99131fcc984691d5406da3923fee5b4d8797a8aa367a9771fce298d4934169939ab024c0a35c90b24da42795f36e01ac9297');
INSERT INTO public.secrets VALUES (2, 248504273, 'KEY', '["https://api.harbour.example"]', NULL, '\x900c9b30858a5f61398ba99c87eee0d46f9fea6aaca7ed532ca1bb0da603042808c86261e9879a5e2dc87f7d45fd1d8bb698cb7b560405b1bce82251bfa23c50174262f3f0b8b71e14f7aa724d90ed8254314760af973883c2f3d5c78cc6dd68c0128f4970f4267ff27ec161a2c41003dd46a65293d2829dc4748a3d5114ef');
INSERT INTO public.settings VALUES ('encryption', 'a5f1ee93ab844d7b0f09466cb062a12746190d16e7096d7489fc9635ae1d8ccd');
INSERT INTO public.tokens VALUES ('fc1b0df04cd226a0b78547e6681e006804fd832269083d21c353c37da036ea51', 0, '\x259a253d5c98bbf2d8f0528f5a79b351335eb72b79841417da4647556625f3eb34b622e99fac7f1e54067ccf0cbd75d6d2a5f25e1d65e77e466add3f53c5c83c088ffe700a340f3c44738efd85427c870cf93d94f9da7bbfac05858af84b007b64a0ac228414c08a549a6315e1f9');
INSERT INTO public.tools VALUES (881396192, 1, '', false, 1);
INSERT INTO public.tools VALUES (248504273, 1, '', true, 2);
INSERT INTO public.versions VALUES (248504273, 1, 'tides', '1fa4f86a5ab613c0e93693c00e1554f25134a30567625eb0af3399106795916e', 228, 1798783028.2532501, 'tides heron tides https://api.harbour.example/tides/{port} first port', '{"title":"Tides","summary":"First","method":"GET","url":"https://api.harbour.example/tides/{port}","origins":["https://api.harbour.example"],"secrets":["KEY"]}', '{"description":"First","inputs":[{"name":"port","kind":"string","about":"","required":true}],"outputs":[],"insecure":false,"read_only":true}', '{"file":"{\"name\": \"Tides\", \"curl\": \"curl \\\"$BASE/tides/{port}\\\" -H \\\"X-Api-Key: $KEY\\\"\", \"description\": \"First\"}","values":{"BASE":"https://api.harbour.example"}}');
INSERT INTO public.versions VALUES (881396192, 1, 'log', '23cc48b295055ee57c238119711fcf25d7712259496149854433fc8969a5a5e8', 197, 1798783028.2565446, 'log heron log https://api.harbour.example/log ', '{"title":"Log","summary":"","method":"GET","url":"https://api.harbour.example/log","origins":["https://api.harbour.example"],"secrets":["LOGIN"]}', '{"description":"","inputs":[],"outputs":[],"insecure":false,"read_only":true}', '{"file":"{\"name\": \"Log\", \"curl\": \"curl https://api.harbour.example/log -H \\\"Authorization: Bearer $LOGIN\\\"\"}","values":{}}');
INSERT INTO public.versions VALUES (248504273, 2, 'tides', '420a9233d24147ca58130782380e99a9bc7c6047f73bade8a6c4e04e35526ac1', 229, 1798783028.3264868, 'tides heron tides https://api.harbour.example/tides/{port} second port', '{"title":"Tides","summary":"Second","method":"GET","url":"https://api.harbour.example/tides/{port}","origins":["https://api.harbour.example"],"secrets":["KEY"]}', '{"description":"Second","inputs":[{"name":"port","kind":"string","about":"","required":true}],"outputs":[],"insecure":false,"read_only":true}', '{"file":"{\"name\": \"Tides\", \"curl\": \"curl \\\"$BASE/tides/{port}\\\" -H \\\"X-Api-Key: $KEY\\\"\", \"description\": \"Second\"}","values":{"BASE":"https://api.harbour.example"}}');
SELECT pg_catalog.setval('public.accounts_id_seq', 2, true);
ALTER TABLE ONLY public.accepted
    ADD CONSTRAINT accepted_pkey PRIMARY KEY (account_id, tool_id);
ALTER TABLE ONLY public.accounts
    ADD CONSTRAINT accounts_name_key UNIQUE (name);
ALTER TABLE ONLY public.accounts
    ADD CONSTRAINT accounts_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.alembic_version
    ADD CONSTRAINT alembic_version_pkc PRIMARY KEY (version_num);
ALTER TABLE ONLY public.keys
    ADD CONSTRAINT keys_pkey PRIMARY KEY (digest);
ALTER TABLE ONLY public.secrets
    ADD CONSTRAINT secrets_pkey PRIMARY KEY (account_id, tool_id, name);
ALTER TABLE ONLY public.settings
    ADD CONSTRAINT settings_pkey PRIMARY KEY (name);
ALTER TABLE ONLY public.tokens
    ADD CONSTRAINT tokens_pkey PRIMARY KEY (client);
ALTER TABLE ONLY public.tools
    ADD CONSTRAINT tools_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.versions
    ADD CONSTRAINT versions_pkey PRIMARY KEY (tool_id, version);
CREATE INDEX ix_accepted_tool_id ON public.accepted USING btree (tool_id);
CREATE INDEX ix_keys_account_id ON public.keys USING btree (account_id);
CREATE INDEX ix_keys_parent ON public.keys USING btree (parent);
CREATE INDEX ix_secrets_client ON public.secrets USING btree (client);
CREATE INDEX ix_secrets_tool_id ON public.secrets USING btree (tool_id);
CREATE INDEX ix_tools_account_id ON public.tools USING btree (account_id);
CREATE INDEX ix_tools_public ON public.tools USING btree (public);
ALTER TABLE ONLY public.accepted
    ADD CONSTRAINT accepted_account_id_fkey FOREIGN KEY (account_id) REFERENCES public.accounts(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.accepted
    ADD CONSTRAINT accepted_tool_id_version_fkey FOREIGN KEY (tool_id, version) REFERENCES public.versions(tool_id, version) ON DELETE CASCADE;
ALTER TABLE ONLY public.keys
    ADD CONSTRAINT keys_account_id_fkey FOREIGN KEY (account_id) REFERENCES public.accounts(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.keys
    ADD CONSTRAINT keys_parent_fkey FOREIGN KEY (parent) REFERENCES public.keys(digest) ON DELETE CASCADE;
ALTER TABLE ONLY public.secrets
    ADD CONSTRAINT secrets_account_id_fkey FOREIGN KEY (account_id) REFERENCES public.accounts(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.secrets
    ADD CONSTRAINT secrets_tool_id_fkey FOREIGN KEY (tool_id) REFERENCES public.tools(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.tools
    ADD CONSTRAINT tools_account_id_fkey FOREIGN KEY (account_id) REFERENCES public.accounts(id) ON DELETE CASCADE;
ALTER TABLE ONLY public.versions
    ADD CONSTRAINT versions_tool_id_fkey FOREIGN KEY (tool_id) REFERENCES public.tools(id) ON DELETE CASCADE;
