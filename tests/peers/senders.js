// The libraries through which real pages send requests, as globals. `test_write_gate_with_libraries.py` bundles this.
import { ApolloClient, HttpLink, InMemoryCache, gql } from "@apollo/client/core";
import "@hotwired/turbo";
import axios from "axios";
import htmx from "htmx.org";
import jQuery from "jquery";
import { io } from "socket.io-client";

const apollo = new ApolloClient({ link: new HttpLink({ uri: "/graphql" }), cache: new InMemoryCache() });
Object.assign(window, { apollo, gql, axios, htmx, jQuery, io });
